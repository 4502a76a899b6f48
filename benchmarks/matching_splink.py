"""Splink on the files that benchmarks.matching exports. Run by a Python that has Splink 5."""

import sys
from pathlib import Path

import duckdb
import splink.comparison_level_library as levels
import splink.comparison_library as comparisons
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

OVERLAP = "len(list_intersect(words_l, words_r)) / greatest(len(words_l), len(words_r))"
# Wide enough to find a name that is reordered, mistyped or given without an address.
BLOCKS = [
    block_on("name"),
    block_on("street", "zip"),
    block_on("zip", "words[1]"),
    block_on("city", "state", "words[1]"),
    block_on("state", "substr(name, 1, 10)"),
    block_on("state", "rarest"),
    block_on("sorted"),
]
SETTINGS = SettingsCreator(
    link_type="link_only",
    blocking_rules_to_generate_predictions=BLOCKS,
    additional_columns_to_retain=["ein"],
    retain_matching_columns=False,
    comparisons=[
        comparisons.CustomComparison(
            output_column_name="name",
            comparison_levels=[
                levels.NullLevel("name"),
                levels.ExactMatchLevel("name", term_frequency_adjustments=True),
                levels.Or(
                    levels.CustomLevel(f"{OVERLAP} = 1"), levels.JaroWinklerLevel("name", 0.97)
                ),
                levels.CustomLevel(f"{OVERLAP} >= 0.75"),
                levels.JaroWinklerLevel("name", 0.9),
                levels.CustomLevel(f"{OVERLAP} >= 0.5"),
                levels.ElseLevel(),
            ],
        ),
        # One ladder, since street, ZIP code, town and state are far from independent.
        comparisons.CustomComparison(
            output_column_name="place",
            comparison_levels=[
                levels.NullLevel("state"),
                levels.And(levels.ExactMatchLevel("zip"), levels.JaroWinklerLevel("street", 0.92)),
                levels.ExactMatchLevel("zip"),
                levels.And(levels.ExactMatchLevel("city"), levels.ExactMatchLevel("state")),
                levels.ExactMatchLevel("state"),
                levels.ElseLevel(),
            ],
        ),
    ],
)


def load(con: duckdb.DuckDBPyConnection, folder: Path, name: str) -> None:
    con.read_parquet(str(folder / f"{name}.parquet")).create_view("given")
    con.execute(f"""
        CREATE TABLE {name} AS
        WITH rarest AS (
            SELECT name, arg_min(word, (n, word)) AS rarest
            FROM (SELECT name, unnest(string_split(name, ' ')) AS word FROM given)
            JOIN counts USING (word) GROUP BY name
        )
        SELECT
            * REPLACE (nullif(street, '') AS street),
            string_split(name, ' ') AS words,
            array_to_string(list_sort(string_split(name, ' ')), ' ') AS sorted
        FROM given LEFT JOIN rarest USING (name)
    """)


def linker(con: duckdb.DuckDBPyConnection, queries: str, settings: object) -> Linker:
    engine = DuckDBAPI(con)
    tables = [
        engine.register(con.table(table), dataset_display_name=shown)
        for shown, table in (("a", queries), ("b", "reference"))
    ]
    return Linker(tables, settings, log_level="ERROR")


def train(folder: Path) -> None:
    con = duckdb.connect(folder / "splink.db")
    con.read_parquet(str(folder / "reference.parquet")).create_view("given")
    con.execute("""CREATE TABLE counts AS SELECT word, count(*) AS n
        FROM (SELECT unnest(string_split(name, ' ')) AS word FROM given) GROUP BY word""")
    for name in ("reference", "labelled", "held_out"):
        load(con, folder, name)
    model = linker(con, "labelled", SETTINGS)
    model.training.estimate_probability_two_random_records_match([block_on("name", "zip")], 0.6)
    model.training.estimate_u_using_random_sampling(5e6, seed=1)
    model.training.estimate_m_from_label_column("ein")
    model.misc.save_model_to_json(str(folder / "splink.json"), overwrite=True)


def predict(folder: Path, queries: str) -> None:
    """The reference and the queries were prepared in `train`, outside the timing."""
    con = duckdb.connect()
    con.execute(f"ATTACH '{folder / 'splink.db'}' AS prepared (READ_ONLY)")
    for name in ("reference", queries):
        con.execute(f"CREATE TABLE {name} AS FROM prepared.{name}")
    pairs = linker(con, queries, folder / "splink.json").inference.predict(
        threshold_match_weight=-4
    )
    con.sql(f"""
        SELECT
            unique_id_l::BIGINT AS unique_id,
            arg_max(ein_r, (match_weight, ein_r)) AS ein,
            max(match_weight) AS match_weight
        FROM {pairs.physical_name} GROUP BY ALL
    """).write_parquet(str(folder / "best.parquet"))


if __name__ == "__main__":
    step, folder, *rest = sys.argv[1:]
    {"train": train, "predict": predict}[step](Path(folder), *rest)
