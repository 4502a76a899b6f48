"""Each organization's names and addresses, rolled up from the ledger."""

from pathlib import Path

from matchdb_assets.ledger.tables import facts, pinned_sources
from matchdb_assets.sources.facts import EIN, GEOGRAPHY, OBS
from matchdb_assets.store.partitioning import BY_EIN, WHOLE
from matchdb_assets.store.table import Column, Table, supplied
from matchdb_assets.tables.entity import ENTITY, SPELLS
from matchdb_assets.tables.returns import REPLACED_RETURN, TAX_RETURN
from matchdb_assets.tables.vintages import HORIZON, SPELL_ENDS
from matchdb_assets.tables.vocabulary import (
    ADDRESS_CLASSES,
    N_CORROBORATORS,
    N_OBS,
    NAME_CLASSES,
    NAME_FLAGS,
    SOURCE,
    in_vocabulary,
)

HERE = Path(__file__).parent
# What filers wrote about other organizations.
MENTIONS = facts(OBS, where=lambda source: source.kind == "mentions")

SUPERSEDED_RETURN = Table(
    name="superseded_return",
    group="rollups",
    grain="One row per EIN named on a return that its filer later replaced.",
    key=("ein", "source", "record_key"),
    columns=(
        EIN,
        Column("source", "VARCHAR", "The source that holds the return."),
        Column("record_key", "VARCHAR", "The replaced return."),
    ),
    partitioning=WHOLE,
    inputs=(MENTIONS, REPLACED_RETURN),
    query=HERE / "superseded_return.sql",
    is_published=False,
)

REPEATED_RETURN = Table(
    name="repeated_return",
    group="rollups",
    grain="One row per EIN named on a copy of a return that another file holds too.",
    key=("ein", "tag", "source", "part", "record_key"),
    columns=(
        EIN,
        Column("tag", "VARCHAR", "The tag of the rows that name it."),
        Column("source", "VARCHAR", "The source that holds the copy."),
        Column("part", "VARCHAR", "The year or the zip that holds it."),
        Column("record_key", "VARCHAR", "The return."),
    ),
    partitioning=WHOLE,
    inputs=(facts(OBS, where=lambda source: len(pinned_sources(source)) > 1),),
    query=HERE / "repeated_return.sql",
    is_published=False,
    is_enabled=TAX_RETURN.is_enabled,
)

_INPUTS = (facts(OBS), ENTITY, SUPERSEDED_RETURN, REPEATED_RETURN, HORIZON)
_EVIDENCE = (
    N_OBS,
    supplied("n_support", "INTEGER", "The same as n_obs."),
    Column("n_periods", "INTEGER", "Tax years in which it was written."),
    Column("n_mentions", "INTEGER", "Times written by others, on their latest returns."),
    Column("n_spells", "INTEGER", "Runs of months in which a snapshot held it."),
    N_CORROBORATORS,
    Column("filer_eins", "VARCHAR[]", "Those filers."),
    Column("first_year", "INTEGER", "The first tax year, or that of the first snapshot."),
    Column("last_year", "INTEGER", "The last such year. Stored as NULL while `is_open`."),
    Column("first_vintage", "VARCHAR", "The first year or month on record."),
    Column("last_vintage", "VARCHAR", "The last one. Stored as NULL while `is_open`."),
    SPELLS,
    Column(
        "is_open", "BOOLEAN", "Whether it stands in the source's newest month. A 990-N has years."
    ),
    Column("is_current", "BOOLEAN", "False once the source has given another value, or a blank."),
    supplied("source_vintage", "VARCHAR", "The newest pin of the tag's sources."),
)

NAME = Table(
    name="name",
    group="rollups",
    grain="One row per EIN, source, role and name, whatever its case and punctuation.",
    key=("ein", "name_id"),
    columns=(
        EIN,
        Column("name_id", "BIGINT", "A stable id, cut from name_uid."),
        supplied("name_uid", "VARCHAR", "The id of the EIN, source, role and name_lk."),
        SOURCE,
        Column("role", "VARCHAR", "What the source called it: legal, dba, in_care_of, observed."),
        Column("variant_class", "VARCHAR", "The role, or `former` once it has been replaced."),
        Column("name_raw", "VARCHAR", "The current spelling, else the commonest."),
        supplied("name_lk", "VARCHAR", "Its light key: capitals and digits only."),
        supplied("name_text_id", "VARCHAR", "The spelling's row of name_text."),
        *_EVIDENCE,
        supplied("n_self_filers", "INTEGER", "1 if the EIN itself is among the filers."),
        supplied("filer_ein_lo", "VARCHAR", "The smallest EIN among the other filers."),
        supplied("filer_ein_hi", "VARCHAR", "The largest."),
        *(supplied(flag.name, flag.type, flag.meaning) for flag in NAME_FLAGS),
    ),
    partitioning=BY_EIN,
    inputs=_INPUTS,
    query=(SPELL_ENDS, HERE / "statement.sql", HERE / "name.sql"),
    local=("ein",),
    split_by=("source", "variant_class"),
    checks=(in_vocabulary("name", "variant_class", NAME_CLASSES),),
    view=HERE / "name.view.sql",
)

ADDRESS = Table(
    name="address",
    group="rollups",
    grain="One row per EIN, source and address; for an observed one, per name and ZIP written.",
    key=("ein", "address_id"),
    columns=(
        EIN,
        Column("address_id", "BIGINT", "A stable id, cut from address_uid."),
        supplied("address_uid", "VARCHAR", "The id of the EIN, source, cls and light keys."),
        SOURCE,
        Column("cls", "VARCHAR", "The class that the source gives its addresses."),
        Column("variant_class", "VARCHAR", "mailing, historical or observed."),
        Column(
            "street_raw", "VARCHAR", "The first line: the current spelling, else the commonest."
        ),
        Column("unit_raw", "VARCHAR", "The second line."),
        Column("city_raw", "VARCHAR", "The city."),
        Column("state", "VARCHAR", "The state as written."),
        Column("zip5", "VARCHAR", "The five-digit ZIP, or a foreign postcode."),
        Column("zip_plus4", "VARCHAR", "The ZIP's last four digits."),
        supplied("address_text_id", "VARCHAR", "The spelling's row of address_text."),
        Column("link_lk", "VARCHAR", "For an observed address, the light key of its name."),
        Column("name_id", "BIGINT", "That name's row."),
        Column("spell_rank", "INTEGER", "0 for the source's latest address, then 1, 2..."),
        *_EVIDENCE,
        *(supplied(column.name, column.type, column.meaning) for column in GEOGRAPHY),
    ),
    partitioning=BY_EIN,
    inputs=_INPUTS,
    query=(SPELL_ENDS, HERE / "statement.sql", HERE / "address.sql"),
    local=("ein",),
    split_by=("source", "variant_class"),
    checks=(in_vocabulary("address", "variant_class", ADDRESS_CLASSES),),
    view=HERE / "address.view.sql",
)
