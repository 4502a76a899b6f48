"""Pairwise precision and recall, against known clusters or against stored judgements."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast, overload

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.engine import literal
from matchdb_assets.plans.artifacts import ROW, Artifact
from matchdb_assets.plans.entities import EntityReader, long_form
from matchdb_assets.plans.errors import PlanError
from matchdb_assets.plans.judgements import Judgement
from matchdb_assets.plans.resolvers import members
from matchdb_assets.plans.run import Run, template
from matchdb_assets.plans.step import Step
from matchdb_assets.plans.stores import DuckDBStore, default_store

__all__ = [
    "EvalData",
    "EvaluationItem",
    "Judgement",
    "Scores",
    "create_judgement",
    "get_samples",
    "precision_recall",
]

ResolverRef = EntityReader | str
"""A resolver, or the label that one is published under."""


class Scores(NamedTuple):
    """Either is NaN when it has no pairs to be measured on."""

    precision: float
    recall: float


def _scores(right: int | None, found: int | None, true: int | None) -> Scores:
    return Scores(*((right or 0) / total if total else math.nan for total in (found, true)))


def _outputs(
    resolver: ResolverRef | Sequence[ResolverRef], store: DuckDBStore | None
) -> tuple[DuckDBStore, list[Artifact]]:
    """The resolvers' artifacts, all in one store. A plan that is not yet there is collected."""
    refs = [resolver] if isinstance(resolver, str | EntityReader) else list(resolver)
    if not refs:
        raise PlanError("Give at least one resolver.")
    own = (ref.stored()[0] for ref in refs if not isinstance(ref, str))
    store = store or cast(DuckDBStore | None, next(own, None)) or default_store()
    artifacts = []
    for ref in refs:
        if isinstance(ref, Step) and not (ref.is_collected and ref.stored()[0] is store):
            ref.collect(store)
        home, artifact = (store.published(ref) if isinstance(ref, str) else ref).stored()
        if home is not store:
            raise PlanError(f"An output is in {home.location}, not in {store.location}.")
        artifacts.append(artifact)
    return store, artifacts


def precision_recall(
    resolver: ResolverRef, known: object, store: DuckDBStore | None = None
) -> Scores:
    """Score against a frame of `source`, `key` and `cluster`, over the records that it lists."""
    store, [artifact] = _outputs(resolver, store)
    with store.lock, Run(store.conn) as run:
        frame = run.frame(known)
        source, key, cluster = run.columns(frame, ["source", "key", "cluster"])
        listed = run.table(
            f"SELECT DISTINCT {source}::VARCHAR AS source, {key}::VARCHAR AS key, "
            f"{cluster} AS cluster FROM {frame} WHERE {cluster} IS NOT NULL"
        )
        entities = long_form(artifact)
        faults = {
            "is in no source": f"FROM {listed} ANTI JOIN ({entities}) USING (source, key)",
            "has two clusters": f"FROM {listed} GROUP BY ALL HAVING count(*) > 1",
        }
        for fault, rows in faults.items():
            if found := run.first(f"SELECT source, key {rows} ORDER BY ALL LIMIT 1"):
                raise PlanError(f"The known record {found} {fault}. Mend or remove its row.")
        counts = template("known_pairs", entities=entities, known=listed)
        return _scores(*run.con.execute(counts).fetchall()[0])


@dataclass(frozen=True)
class EvaluationItem:
    """One cluster to judge. `records` has each row's `leaf`, `key`, `source` and stored fields."""

    leaves: list[int]
    records: pa.Table

    def get_unique_record_groups(self) -> list[list[int]]:
        """The units to assign. Equal rows already share a leaf, so each leaf is one."""
        return [[leaf] for leaf in self.leaves]


def get_samples(
    n: int,
    resolver: ResolverRef | Sequence[ResolverRef],
    store: DuckDBStore | None = None,
    seed: int | None = None,
    min_leaves: int = 1,
) -> dict[int, EvaluationItem]:
    """Up to `n` clusters, by root. Those of several resolvers are merged where they overlap."""
    store, artifacts = _outputs(resolver, store)
    sources = {name: source for artifact in artifacts for name, source in artifact.sources.items()}
    if any(artifact.sources.items() - sources.items() for artifact in artifacts):
        raise PlanError("These resolvers read different rows under one source name.")
    with store.lock, Run(store.conn) as run:
        upstream = run.view(
            " UNION ALL ".join(f"SELECT node, root FROM {a.table}" for a in artifacts)
        )
        merged = run.table(members(run, "SELECT 0 AS left_id, 0 AS right_id", upstream))
        rows = run.view(
            " UNION ALL BY NAME ".join(
                f"SELECT coalesce(root, id) AS root, id AS leaf, key, {literal(name)} AS source, "
                f"s.* EXCLUDE ({ROW}, id, key) "
                f"FROM {source.table} s LEFT JOIN {merged} ON node = id"
                for name, source in sources.items()
            )
        )
        order = "random()" if seed is None else f"md5(root || ' {int(seed)}')"
        chosen = run.table(
            f"SELECT root, {order} AS turn FROM {rows} GROUP BY root "
            f"HAVING count(DISTINCT leaf) >= {int(min_leaves)} ORDER BY turn LIMIT {int(n)}"
        )
        sample = run.arrow(
            f"SELECT r.* FROM {rows} r JOIN {chosen} USING (root) ORDER BY turn, leaf, source, key"
        )
    items, start = {}, 0
    for cluster in pc.value_counts(sample["root"]).to_pylist():
        records = sample.slice(start, cluster["counts"]).drop_columns("root")
        items[cluster["values"]] = EvaluationItem(records["leaf"].unique().to_pylist(), records)
        start += cluster["counts"]
    return items


def create_judgement(
    item: EvaluationItem, assignments: Mapping[int, str], tag: str | None = None
) -> Judgement:
    """`assignments` gives each of `item.leaves`, by index, the name of a group."""
    if assignments.keys() != set(range(len(item.leaves))):
        raise PlanError(f"Assign a group to each of the indexes 0 to {len(item.leaves) - 1}.")
    groups: dict[str, list[int]] = {}
    for index, leaf in enumerate(item.leaves):
        groups.setdefault(assignments[index], []).append(leaf)
    return Judgement(item.leaves, list(groups.values()), tag)


@dataclass(frozen=True)
class EvalData:
    """A store's judgements, or those with one tag."""

    store: DuckDBStore
    tag: str | None = None

    @overload
    def precision_recall(self, resolver: ResolverRef) -> Scores: ...  # type: ignore[overload-overlap]
    @overload
    def precision_recall(self, resolver: Sequence[ResolverRef]) -> list[Scores]: ...
    def precision_recall(
        self, resolver: ResolverRef | Sequence[ResolverRef]
    ) -> Scores | list[Scores]:
        """Score one resolver, or several on the judged pairs that they all have."""
        store, artifacts = _outputs(resolver, self.store)
        with store.lock, Run(store.conn) as run:
            present = (f"leaf IN (SELECT leaf FROM ({long_form(a)}))" for a in artifacts)
            pairs = run.table(
                template(
                    "judged_pairs",
                    chosen="true" if self.tag is None else f"tag = {literal(self.tag)}",
                    in_every_resolver=" AND ".join(present),
                )
            )
            if not run.scalar(f"SELECT count(*) FROM {pairs}"):
                raise PlanError(
                    "No judged pair is among these records. Store judgements with "
                    "store_judgement(); they lapse when the records' content changes."
                )
            scores = [
                _scores(
                    *run.con.execute(
                        "SELECT count_if(is_same AND l.root = r.root), count_if(l.root = r.root), "
                        f"count_if(is_same) FROM {pairs} LEFT JOIN {a.table} l ON l.node = left_id "
                        f"LEFT JOIN {a.table} r ON r.node = right_id"
                    ).fetchall()[0]
                )
                for a in artifacts
            ]
        return scores[0] if isinstance(resolver, str | EntityReader) else scores
