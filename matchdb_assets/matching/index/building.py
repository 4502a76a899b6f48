"""Building the index: a few sorted Parquet files, of which a short list reads only a little.

The large files serve all four editions, and each row says which.
"""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from string import Template

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets import normalizer
from matchdb_assets.core.arrays import Ints, run_starts
from matchdb_assets.core.engine import (
    PARQUET,
    Connection,
    parquet_options,
    read_parquet,
    scalar,
    sql_beside,
    write_parquet,
)
from matchdb_assets.matching.index import terms
from matchdb_assets.matching.index.layout import (
    FORMAT,
    GROUP_ROWS,
    OWN_FILE,
    Body,
    Line,
    Variant,
)
from matchdb_assets.matching.index.terms import Mark, Parts
from matchdb_assets.matching.places import STATES, town_of
from matchdb_assets.matching.readings import OTHER_NAME
from matchdb_assets.matching.words import words_of
from matchdb_assets.references.spec import DEFAULT_EDITION, EDITION_BITS, EDITIONS, Spec
from matchdb_assets.tables.vocabulary import LAYERS

BATCH_NAMES = 50_000
# An EIN's place among so many fits in one number with its term.
BATCH_EINS = 2**19
# At how many of an EIN's places a term is posted; others are at one. 0 sorts by size instead.
REACH = {Mark.WORD: 3, Mark.HOSPITAL: 3, Mark.LARGE_WORD: 0, Mark.LARGE_NAME: 0}
_N_REACHES, _EDITION_BITS = 4, len(EDITIONS)


def rows_of(con: Connection, name: str) -> str:
    """The query of one file, from the views match_* and the files before it, as index_*."""
    con.execute(_render("macros"))
    if name == "names":
        con.execute(f"CREATE OR REPLACE TEMP VIEW match_written AS {_render('written')}")
        con.execute(f"CREATE OR REPLACE TEMP TABLE match_side AS {_render('sides')}")
        _words(con)
    elif name == "addresses":
        cities = _distinct(con, "match_address", "city_raw")
        con.register("match_town", pa.table({"city_raw": cities, "town": _mapped(town_of, cities)}))
    elif name == "postings":
        _name_terms(con)
        _facility_terms(con)
        _door_terms(con)
    return _render(name)


def write_shared(
    con: Connection,
    folder: Path,
    given: Mapping[str, Path] | None = None,
    more: Collection[str] = (),
) -> dict[str, Path]:
    """Index the views match_entity, match_name, match_address and match_cluster of `con`.

    The files that are `given` would come out the same, and are not written again. Each file of
    `more` also gets the rows of more_<name>, which are other EINs'.
    """
    normalizer.install(con)
    given = given or {}
    return {
        name: _show(
            con,
            name,
            given.get(name) or _write(con, folder, name, parquet_options(rows), name in more),
        )
        for name, rows in GROUP_ROWS.items()
    }


def write_own(con: Connection, folder: Path, edition: str) -> dict[str, Path]:
    """An edition's own file, from the views index_entities and index_addresses."""
    has_sizes = scalar(con, "SELECT (count(size) > 0)::INTEGER FROM index_entities")
    stamp = f"format: '{FORMAT}', edition_bit: '{EDITION_BITS[edition]}', has_sizes: '{has_sizes}'"
    path = _write(con, folder, OWN_FILE, f"{PARQUET}, KV_METADATA {{{stamp}}}")
    return {OWN_FILE: _show(con, OWN_FILE, path)}


def _write(con: Connection, folder: Path, name: str, options: str, has_more: bool = False) -> Path:
    path = folder / f"match_{name}.parquet"
    rows = f"FROM ({rows_of(con, name)})" + f" UNION ALL FROM more_{name}" * has_more
    write_parquet(con, f"FROM ({rows}) ORDER BY ALL", path, options)
    return path


def _show(con: Connection, name: str, path: Path) -> Path:
    con.execute(f"CREATE OR REPLACE TEMP VIEW index_{name} AS FROM {read_parquet([path])}")
    return path


def _distinct(con: Connection, source: str, column: str) -> pa.Array:
    texts = con.sql(f"SELECT DISTINCT {column}::VARCHAR FROM {source} WHERE {column} <> ''")
    return texts.to_arrow_table().column(0).combine_chunks()


def _mapped(function: Callable[[str], str], texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """By the very function that queries go through."""
    return pa.array(map(function, texts.to_numpy(zero_copy_only=False)), pa.string())


def _words(con: Connection) -> None:
    """Make the view match_words, of each spelling that names somebody."""
    keyed = normalizer.names_sql(
        "(SELECT text AS name_raw FROM match_written UNION SELECT text FROM match_side)"
    )
    # A filter would make the planner work each key out twice.
    columns = "name_raw AS text, name_full, name_placeholder"
    names = con.sql(f"SELECT {columns} FROM ({keyed})").to_arrow_table()
    names = names.filter(~pc.field("name_placeholder") & (pc.field("name_full") != ""))
    con.register("match_words", names.append_column("words", _mapped(words_of, names["name_full"])))


def _name_terms(con: Connection) -> None:
    """Make the view match_name_term: a row for each EIN, term and reach."""
    eins = con.sql("SELECT DISTINCT ein FROM index_names ORDER BY ein").fetchnumpy()["ein"]
    shares = np.split(eins, range(BATCH_EINS, len(eins), BATCH_EINS))
    con.register("match_name_term", pa.concat_tables(_terms_of(con, share) for share in shares))


def _terms_of(con: Connection, eins: Ints) -> pa.Table:
    # Names of like length fill a batch's grid of words, which is as wide as the longest.
    names = con.sql(f"""
        SELECT
            ein, words, editions, body,
            line = {Line.BOTH} OR variant = {Variant.WEBSITE} AS is_joined,
            if(variant < {Variant.FACILITY}, prominence, 0) AS prominence
        FROM index_names JOIN index_entities USING (ein)
        WHERE ein BETWEEN {eins.min(initial=10**9)} AND {eins.max(initial=0)}
            AND (variant <> {Variant.FACILITY} OR places IS NULL)
        ORDER BY strlen(words) - strlen(replace(words, ' ', ''))
    """).to_arrow_table()
    batches = names.combine_chunks().to_batches(BATCH_NAMES)
    # Sorting rows that are packed in one number each is several times as fast as grouping them.
    packed = np.concatenate([np.zeros(0, np.int64), *(_packed(each, eins) for each in batches)])
    packed.sort()
    starts = run_starts(packed >> _EDITION_BITS)
    editions = np.bitwise_or.reduceat(packed.astype(np.uint8), starts) % 2**_EDITION_BITS
    rest, reach = np.divmod(packed[starts] >> _EDITION_BITS, _N_REACHES)
    columns = {
        "ein": eins[rest >> terms.TERM_BITS],
        "term": rest % 2**terms.TERM_BITS,
        "reach": reach.astype(np.int8),
        "editions": editions,
    }
    return pa.table(columns)


def _packed(names: pa.RecordBatch, eins: Ints) -> Ints:
    """For each term of each name: its EIN's place in `eins`, the term, its reach, its editions."""
    owner = np.searchsorted(eins, names["ein"].to_numpy()) << terms.TERM_BITS
    editions = names["editions"].to_numpy()
    return np.concatenate(
        [
            (owner[row] + terms.term_of(hashes, mark)) * _N_REACHES + REACH.get(mark, 1)
            << _EDITION_BITS
            | editions[row]
            for mark, (row, hashes) in _posted(names)
        ]
    )


def _posted(names: pa.RecordBatch) -> list[tuple[Mark, Parts]]:
    hospitals = np.flatnonzero(names["body"].to_numpy() == Body.HOSPITAL)
    is_joined = names["is_joined"].to_numpy(zero_copy_only=False)
    return [
        *terms.posted(names["words"], names["prominence"].to_numpy(), is_joined),
        (Mark.HOSPITAL, Parts(hospitals, np.zeros(len(hospitals), np.uint64))),
    ]


def _facility_terms(con: Connection) -> None:
    """Make the view match_facility_term: a row for each term of each facility's name and place."""
    # A clinic is not large for having a large host.
    names = con.sql("""
        SELECT
            ein, unnest(places) AS place, editions, words, body,
            false AS is_joined, 0 AS prominence
        FROM index_names JOIN index_entities USING (ein)
        WHERE places IS NOT NULL
    """).to_arrow_table()
    kept = ["ein", "place", "editions"]
    schema = pa.schema([*map(names.field, kept), ("term", pa.int64()), ("reach", pa.int64())])
    found = [
        batch.select(kept)
        .take(row)
        .append_column("term", terms.term_of(hashes, mark))
        .append_column("reach", np.full(len(row), REACH.get(mark, 1)))
        for batch in names.combine_chunks().to_batches(BATCH_NAMES)
        for mark, (row, hashes) in _posted(batch)
    ]
    con.register("match_facility_term", pa.Table.from_batches(found, schema))


def _door_terms(con: Connection) -> None:
    streets = _distinct(con, "index_addresses", "street_key")
    doors = terms.doors_of(streets)
    table = pa.table(
        {"street_key": streets, "term": terms.term_of(terms.hash_of(doors), Mark.DOOR)}
    )
    con.register("match_door", table.filter(pa.array(doors != "", pa.bool_())))


def _render(name: str) -> str:
    def bits(is_meant: Callable[[Spec], bool]) -> int:
        return sum(EDITION_BITS[label] for label, spec in EDITIONS.items() if is_meant(spec))

    return Template(sql_beside(__file__, f"{name}.sql")).substitute(
        {body.name.lower(): body.value for body in Body},
        keyed_spelling=normalizer.addresses_sql("spelling"),
        other_name=f"'{OTHER_NAME.pattern}'",
        large=terms.LARGE,
        layers=list(LAYERS),
        states=STATES[1:],
        all_editions=bits(lambda spec: True),
        observed_editions=bits(lambda spec: "observed" in spec.names),
        unified_editions=bits(lambda spec: "bmf_inactive" in spec.layers),
        default_edition=EDITION_BITS[DEFAULT_EDITION],
    )
