"""A maintainer's own list of names with their true EINs. Only the gates read it."""

from collections.abc import Sequence
from pathlib import Path

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.sources.facts import Fact
from matchdb_assets.sources.source import Layout, Source, Tag
from matchdb_assets.sources.upstream import Offer, Probe
from matchdb_assets.store.table import Column

LABEL = Fact(
    "label",
    value=(
        Column("name", "VARCHAR", "The name asked for."),
        Column("street", "VARCHAR", "Its street."),
        Column("city", "VARCHAR", "Its city."),
        Column("state", "VARCHAR", "Its state."),
        Column("zip", "VARCHAR", "Its ZIP code."),
        Column("true_ein", "VARCHAR", "The right answer; NULL if no YES is right."),
    ),
)


class NoUpstream:
    url = ""

    def offers(self, probe: Probe, version: str) -> Sequence[Offer]:
        raise MatchdbError(f"Give your own file: `matchdb pin labelled_list {version} FILE`.")

    def newest(self, probe: Probe, since: str, years: Sequence[int]) -> Sequence[Offer]:
        return []


LABELLED_LIST = Source(
    name="labelled_list",
    description="Your own names with their true EINs, for the gates. Pin it from a file.",
    publisher="The maintainer",
    upstream=NoUpstream(),
    kind="cache",
    tag=Tag("labelled_list"),
    layout=Layout(
        {
            "name": ("name",),
            "street": ("street", "address"),
            "city": ("city",),
            "state": ("state",),
            "zip": ("zip", "zip5", "zip_code"),
            "true_ein": ("true_ein", "ein"),
        },
        optional=("street", "city", "state", "zip"),
        never_blank=("name",),
    ),
    skips={
        "no_name": "name = ''",
        "bad_ein": "true_ein IS NULL AND trim(true_ein_as_filed) <> ''",
    },
    parser=Path(__file__).with_suffix(".sql"),
    facts=(LABEL,),
    is_private=True,
)
