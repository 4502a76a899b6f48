import random
import re
import subprocess
import sys
import unicodedata

import pytest

from matchdb_assets import normalizer
from matchdb_assets.core.engine import connect
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.normalizer import normalize_addresses, normalize_names
from matchdb_assets.normalizer.rulebook import read_rules

CLEAN = re.compile(r"([A-Z0-9]+( [A-Z0-9]+)*)?")


def phrases(words, count=3000):
    rng = random.Random(1)
    return [" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(count)]


def test_any_text_gives_clean_keys_in_order():
    rng = random.Random(2)
    pieces = [chr(rng.choice([rng.randrange(0x250), rng.randrange(0xD800)])) for _ in range(200)]
    pieces += ["STE ", "#", "12", "-", "PO BOX ", " ", "C/O", "\0", "|", "\n", "\\1", "😀"] * 15
    texts = ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(3000)]
    texts += [piece * 20_000 for piece in ["A ", "é", "STE 1 ", "1-", "INC ", "ST ", "C/O ", "#"]]
    names, addresses = normalize_names(texts), normalize_addresses(*[texts] * 5)
    assert names["name_raw"].to_pylist() == addresses["street_raw"].to_pylist() == texts
    for keys in names["name_full"], names["name_key"], names["name_core"], addresses["street_key"]:
        assert all(CLEAN.fullmatch(key) for key in keys.to_pylist())
    assert all(re.fullmatch(r"\d{5}", zip5) for zip5 in addresses["zip5"].drop_null().to_pylist())


def test_a_full_name_is_a_fixed_point():
    words = [*read_rules(normalizer.RULES, "names").tables["abbreviations"]]
    words += ["St.", "The", "P. T. A.", "&", "Mary's", "Élan", "Inc", "007", "of"] * 10
    once = normalize_names(phrases(words)).drop_columns("name_raw")
    assert normalize_names(once["name_full"].to_pylist()).drop_columns("name_raw") == once


def test_a_street_key_is_a_fixed_point_and_ignores_case():
    tables = read_rules(normalizer.RULES, "addresses").tables
    words = sorted({*tables["suffixes"], *tables["street_words"]} - {*tables["designators"]})
    lines = [f"{i} {phrase}" for i, phrase in enumerate(phrases(words))]
    once = normalize_addresses(lines).drop_columns("street_raw")
    for again in once["street_key"].to_pylist(), [line.title() for line in lines]:
        assert normalize_addresses(again).drop_columns("street_raw") == once


def test_accented_latin_letters_fold_to_their_base_composed_or_not():
    letters = map(chr, [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)])
    parts = {letter: unicodedata.normalize("NFD", letter) for letter in letters}
    parts = {letter: nfd for letter, nfd in parts.items() if nfd[0].isascii()}
    expected = [f"X{nfd[0].upper()}X" for nfd in parts.values()]
    for forms in parts.keys(), parts.values():
        assert normalize_names([f"x{x}x" for x in forms])["name_full"].to_pylist() == expected


def test_queries_nest_and_add_exactly_the_declared_columns():
    raw = ["street_raw", "unit_raw", "state_raw", "zip_raw", "zip_plus4_raw", "my $name"]
    source = "(SELECT " + ", ".join(f'NULL::VARCHAR AS "{name}"' for name in raw) + ")"
    query = normalizer.names_sql(f"({normalizer.addresses_sql(source)})", "my $name")
    with connect() as con:
        normalizer.install(con)
        normalizer.install(con)
        found = [row[:2] for row in con.execute(f"DESCRIBE {query}").fetchall()]
    declared = normalizer.ADDRESS_COLUMNS | normalizer.NAME_COLUMNS
    assert found[len(raw) :] == [(name, kind) for name, (kind, _) in declared.items()]


def test_statistics_macros():
    with connect() as con:
        normalizer.install(con)
        assert con.execute(
            """SELECT norm_tokens('RAY OF THE X RAY FUND 12'), norm_tokens(NULL),
                norm_address_key('1 A ST', '02139', false, false),
                norm_address_key('1 A ST', NULL, false, false),
                norm_address_key('', '02139', false, false),
                norm_address_key('PO BOX 1', '02139', true, false),
                norm_address_key('GENERAL DELIVERY', '02139', false, true)"""
        ).fetchall() == [(["12", "RAY"], [], "1 A ST 02139", "", "", "", "")]


def test_lists_may_be_empty_but_not_uneven():
    assert normalize_names([]).num_rows == normalize_addresses([]).num_rows == 0
    with pytest.raises(MatchdbError, match="zip_raw"):
        normalize_addresses(["1 A ST"], zips=[])


def test_signing_imports_no_data_frame_library():
    code = "import sys, matchdb_assets.normalizer as n; n.signatures(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pyarrow", "numpy", "pandas"} & set(loaded)
