"""Which EIN each record is given. One passes from another record only if nothing contradicts it."""

import numpy as np
import pyarrow as pa

from matchdb_assets.core.engine import identifier
from matchdb_assets.plans.artifacts import ID_BIT, Artifact, table_of
from matchdb_assets.plans.names import Names
from matchdb_assets.plans.run import Run, template

# The hidden column in which a model keeps the name of each row that it matched.
NAME = "#name"
# Names this alike, which the matcher still tells apart, are those of relatives.
RELATED = 0.5
SAME = 0.9
MOST_NAMES = 20


def with_eins(
    run: Run,
    members: str,
    models: list[Artifact],
    offered: str,
    upstream: str,
    groupings: list[str],
) -> str:
    """A SELECT of the `node` and `root` of `members`, and the `ein` that each leaf is given."""
    members = run.table(members)
    tables = [table for table in map(table_of, groupings) if "ein" in run.types(table)]
    none = "SELECT 0::UBIGINT AS node, 0::UBIGINT AS root, 0::UBIGINT AS ein WHERE false"
    earlier = run.view(" UNION ALL ".join([none, *(f"FROM {table}" for table in tables)]))
    parts = {"upstream": upstream, "earlier": earlier, "id_bit": ID_BIT}
    claims = run.table(template("claims", edges=offered, **parts))

    name = identifier(NAME)
    answers = [
        f"SELECT left_id AS id, {name} AS name, ein AS guess, tier "
        f"FROM {model.table} WHERE right_id IS NULL"
        for model in models
        if NAME in run.types(model.table)
    ]
    found = pa.table({"id": pa.array([], pa.uint64())})
    if answers:
        run.install_macros()
        rows = template(
            "placed_answers",
            answers=" UNION ALL ".join(answers),
            members=members,
            offered=offered,
            **parts,
        )
        found = dissenters(run, run.table(rows))
    return template(
        "given_eins",
        members=members,
        claims=claims,
        offered=offered,
        dissenters=run.frame(found),
        **parts,
    )


def dissenters(run: Run, rows: str) -> pa.Table:
    """The `id` of each row without an EIN of its `own` that contradicts those of its `entity`.

    It does if its `name` is a relative's of all of theirs, as a school's is of its PTO's. It also
    does if it is unlike theirs, and the matcher's `guess` for it is another EIN.
    """
    pairs = run.arrow(template("unplaced_pairs", rows=rows, most_names=MOST_NAMES))
    if not len(pairs):
        return pairs.select(["id"])
    names = Names(pa.chunked_array([*pairs["name"].chunks, *pairs["placed_name"].chunks]))
    found = names.compare(np.arange(len(pairs)), np.arange(len(pairs)) + len(pairs))
    is_same = (found.likeness >= SAME) & ~found.is_distinct
    objects = (found.is_distinct & (found.likeness >= RELATED)) | pairs[
        "has_other_guess"
    ].to_numpy()
    judged = run.frame(
        pairs.append_column("is_same", [is_same]).append_column("objects", [objects])
    )
    return run.arrow(
        f"SELECT DISTINCT id FROM {judged} GROUP BY id, name "
        "HAVING bool_or(objects) AND NOT bool_or(is_same)"
    )
