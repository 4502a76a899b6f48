"""Phase 2: names that others wrote must bring right answers, not just more of them."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.gates.matching_queries import ANSWER_COLUMNS, INDEX_INPUTS, QUERY_COLUMNS
from matchdb_assets.gates.phase2 import judging, measuring
from matchdb_assets.ledger.tables import facts
from matchdb_assets.matching.index.tables import INDEX_ADDRESSES, INDEX_ENTITIES, INDEX_NAMES
from matchdb_assets.references.tables import REFERENCE_ROW
from matchdb_assets.sources.facts import OBS
from matchdb_assets.sources.registry.labelled_list import LABEL
from matchdb_assets.sources.tags import SCHEDULE_I
from matchdb_assets.store.partitioning import WHOLE
from matchdb_assets.store.table import Check, Column, Table
from matchdb_assets.tables.compact import NAME_COMPACT
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent


def _specs(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return {"spec_hashes": [spec.hash for spec, _ in measuring.indexes()]}


PHASE2_MEASURE = Table(
    name="phase2_measure",
    group="gates",
    grain="One row per arm and query: what a held-out filer wrote, or a row of the pinned list.",
    key=("arm", "query_id"),
    columns=(
        Column("arm", "VARCHAR", "legal, observed as published, or observed_1 by any filer."),
        *QUERY_COLUMNS,
        *ANSWER_COLUMNS,
    ),
    partitioning=WHOLE,
    inputs=(
        *INDEX_INPUTS,
        *(INDEX_ENTITIES, INDEX_NAMES, INDEX_ADDRESSES),
        facts(OBS, where=lambda s: s.tag == SCHEDULE_I),
        facts(LABEL),
    ),
    query=measuring.measure,
    settings=_specs,
    signatures=("name", "address", "statistics"),
    checks=(
        Check(
            "right_answers",
            "The default reference's right answers and precision hold up against the current "
            "release's.",
            judging.answers_hold_up,
            can_be_accepted=True,
        ),
        Check(
            "no_single_filer",
            "No published reference has an observed name that only one filer wrote.",
            HERE / "single_filer.sql",
            inputs=(REFERENCE_ROW, NAME_COMPACT),
        ),
    ),
    is_published=False,
)
