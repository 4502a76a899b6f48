"""The websites that organizations give, under keys that different spellings share."""

from collections.abc import Mapping
from pathlib import Path

from matchdb_assets.ledger.tables import facts
from matchdb_assets.sources.facts import EIN, WEB_ADDRESS
from matchdb_assets.store.partitioning import BY_EIN
from matchdb_assets.store.table import Column, Table
from matchdb_assets.tables.vocabulary import SOURCE, in_vocabulary, word_lists
from matchdb_assets.workspace import Workspace

HERE = Path(__file__).parent


def hosts(workspace: Workspace, partition: str) -> Mapping[str, object]:
    return word_lists(HERE / "hosts.toml")


WEBSITE = Table(
    name="website",
    group="rollups",
    grain="One row per EIN, source and site.",
    key=("ein", "kind", "site_key", "source"),
    columns=(
        EIN,
        Column("kind", "VARCHAR", "website, or email_domain if it gave an e-mail address."),
        Column("site_key", "VARCHAR", "The host without www; on a shared host, with the page."),
        SOURCE,
        Column("url_raw", "VARCHAR", "As last written, less an e-mail's mailbox."),
        Column("n_obs", "INTEGER", "The years in which it was written."),
        Column("first_year", "INTEGER", "The first such year."),
        Column("last_year", "INTEGER", "The last such year."),
    ),
    partitioning=BY_EIN,
    inputs=(facts(WEB_ADDRESS),),
    query=HERE / "website.sql",
    settings=hosts,
    local=("ein",),
    checks=(in_vocabulary("website", "kind", ("website", "email_domain")),),
)
