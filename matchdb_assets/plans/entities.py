"""Reading a resolver's output, whether through its plan or a label."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Protocol

import pyarrow as pa

from matchdb_assets.core.engine import identifier, literal
from matchdb_assets.plans.artifacts import ID_BIT, ROW, Artifact, StoredSource
from matchdb_assets.plans.errors import NotFoundError, PlanError
from matchdb_assets.plans.frames import FrameType, from_arrow


class ReadableStore(Protocol):
    @property
    def location(self) -> str: ...

    def has(self, fingerprint: str) -> bool: ...

    def query(self, sql: str) -> pa.Table: ...


def with_roots(source: StoredSource, members: str) -> str:
    """A source's rows, each with its entity. A record that stands alone is its own entity."""
    return (
        f"(SELECT coalesce(m.root, s.id) AS root, s.* "
        f"FROM {source.table} s LEFT JOIN {members} m ON m.node = s.id)"
    )


def stacked_records(sources: dict[str, StoredSource], members: str) -> str:
    """A resolver read as records: the sources' rows, with the entity as `id`."""
    owners: dict[str, str] = {}
    for name, source in sources.items():
        for column in (f"{name}_{field}" for field in (source.key_field, *source.fields)):
            if (owner := owners.setdefault(column.lower(), name)) != name:
                raise PlanError(
                    f"the sources {owner!r} and {name!r} both give a column {column!r}. Rename one."
                )
    return " UNION ALL BY NAME ".join(
        f"SELECT {ROW} + {number << 40} AS {ROW}, root AS id, * EXCLUDE ({ROW}, root, id, key) "
        f"FROM {with_roots(source, members)}"
        for number, source in enumerate(sources.values())
    )


def long_form(artifact: Artifact, sources: Iterable[str] | None = None) -> str:
    """A row `(root, leaf, key, source)` for each source row, and its place in the sources."""
    return " UNION ALL ".join(
        f"SELECT root, id AS leaf, key, {literal(name)} AS source, "
        f"{ROW} + {number << 40} AS {ROW} FROM {with_roots(source, artifact.table)}"
        for number, (name, source) in enumerate(_chosen(artifact, sources).items())
    )


def _chosen(artifact: Artifact, names: Iterable[str] | None) -> dict[str, StoredSource]:
    if names is None:
        return artifact.sources
    names = [names] if isinstance(names, str) else list(names)
    if not names or not set(names) <= set(artifact.sources):
        raise NotFoundError(f"Choose among the sources {list(artifact.sources)}, not {names}.")
    return {name: artifact.sources[name] for name in names}


class EntityReader(ABC):
    @abstractmethod
    def stored(self) -> tuple[ReadableStore, Artifact]: ...

    def entities(self, sources: list[str] | None = None) -> pa.Table:
        """A row for each source row, in their order: `root`, `leaf`, `key` and `source`."""
        store, artifact = self.stored()
        rows = long_form(artifact, sources)
        return store.query(f"SELECT root, leaf, key, source FROM ({rows}) ORDER BY {ROW}")

    def eins(self, sources: list[str] | None = None) -> pa.Table:
        """`entities()`, with each row's `ein`. It is null if it has none, or one is in doubt."""
        store, artifact = self.stored()
        given, key = f"SELECT node AS leaf, ein FROM {artifact.table}", "leaf"
        # An output has no such column if no model gave EINs, or if 0.2.0 stored it.
        if "ein" not in store.query(f"FROM {artifact.table} LIMIT 0").column_names:
            given, key = (
                f"SELECT root, node AS ein FROM {artifact.table} WHERE node < {ID_BIT}",
                "root",
            )
        return store.query(
            "SELECT root, leaf, key, source, lpad(ein::VARCHAR, 9, '0') AS ein "
            f"FROM ({long_form(artifact, sources)}) LEFT JOIN ({given}) USING ({key}) "
            f"ORDER BY {ROW}, ein"
        )

    def get_lookup(self, sources: list[str] | None = None, max_rows: int = 50_000_000) -> pa.Table:
        """`root` and a key column for each source, with a row for every combination of keys.

        An entity with m keys in one source and n in another takes m x n rows; `entities()` gives
        the same facts in m + n.
        """
        store, artifact = self.stored()
        chosen = _chosen(artifact, sources)
        counts = (
            f"SELECT root, count(*) AS n FROM ({long_form(artifact, chosen)}) GROUP BY source, root"
        )
        total = f"SELECT sum(n) FROM (SELECT product(n) AS n FROM ({counts}) GROUP BY root)"
        if (rows := store.query(total)[0][0].as_py()) > max_rows:
            raise PlanError(
                f"The wide lookup would have {rows:,.0f} rows, since it combines each entity's "
                "keys in every way. Use entities(), or raise max_rows."
            )
        first, *others = (
            f"(SELECT root, key AS {identifier(f'{name}_{source.key_field}')} "
            f"FROM {with_roots(source, artifact.table)})"
            for name, source in chosen.items()
        )
        joins = "".join(f" FULL JOIN {other} USING (root)" for other in others)
        return store.query(f"FROM {first}{joins} ORDER BY ALL")

    def lookup_key(self, from_source: str, to_sources: list[str], key: str) -> dict[str, list[str]]:
        """The keys, by source, of the entity that holds `key`. `from_source` is included."""
        store, artifact = self.stored()
        names = {from_source: None, **_chosen(artifact, to_sources or [from_source])}
        own = long_form(artifact, [from_source])
        roots = store.query(f"SELECT root FROM ({own}) WHERE key = {literal(str(key))}")["root"]
        if not len(roots):
            raise NotFoundError(f"The source {from_source!r} has no key {key!r}.")
        leaves = _leaves(artifact, roots[0].as_py())
        return {
            name: store.query(
                f"SELECT key FROM {artifact.sources[name].table} "
                f"WHERE id IN ({leaves}) ORDER BY {ROW}"
            )["key"].to_pylist()
            for name in names
        }

    def view_entity(self, root: int, merge_fields: bool = False) -> pa.Table:
        """The stored rows of one entity. `merge_fields` drops the source's name from each field."""
        store, artifact = self.stored()
        keys: list[str] = []
        parts: list[str] = []
        for name, source in artifact.sources.items():
            keys.append(identifier(f"{name}_{source.key_field}"))
            fields = ", ".join(
                identifier(f"{name}_{field}") + (f" AS {identifier(field)}" if merge_fields else "")
                for field in source.fields
            )
            parts.append(
                f"SELECT {ROW} + {len(parts) << 40} AS {ROW}, key AS {keys[-1]}, {fields} "
                f"FROM {source.table} WHERE id IN ({_leaves(artifact, root)})"
            )
        rows = store.query(
            f"SELECT {', '.join(keys)}, * EXCLUDE ({ROW}, {', '.join(keys)}) "
            f"FROM ({' UNION ALL BY NAME '.join(parts)}) ORDER BY {ROW}"
        )
        if not len(rows):
            raise NotFoundError(f"There is no entity {root}. Take a root from entities().")
        return rows

    def leaf_sets(self, sources: list[str] | None = None) -> list[list[int]]:
        """Each entity as a sorted list of its leaves."""
        store, artifact = self.stored()
        sets: list[list[int]] = store.query(
            f"SELECT list_sort(list(DISTINCT leaf)) FROM ({long_form(artifact, sources)}) "
            "GROUP BY root ORDER BY 1"
        )[0].to_pylist()
        return sets


def _leaves(artifact: Artifact, root: int) -> str:
    root = int(root)
    return (
        f"SELECT node FROM {artifact.table} WHERE root = {root} UNION ALL SELECT {root} "
        f"WHERE NOT EXISTS (FROM {artifact.table} WHERE node = {root})"
    )


def read_records(store: ReadableStore, artifact: Artifact, return_type: FrameType) -> Any:
    rows = store.query(f"SELECT * EXCLUDE ({ROW}) FROM ({artifact.query}) ORDER BY {ROW}")
    return from_arrow(rows, return_type)


class Entities(EntityReader):
    """A resolver's stored output, without its plan."""

    def __init__(self, store: ReadableStore, artifact: Artifact) -> None:
        self._stored = store, artifact

    def stored(self) -> tuple[ReadableStore, Artifact]:
        store, artifact = self._stored
        if not store.has(artifact.fingerprint):
            raise NotFoundError(f"This output is no longer in the store {store.location}.")
        return self._stored

    def data(self, return_type: FrameType = "arrow") -> Any:
        return read_records(*self.stored(), return_type)
