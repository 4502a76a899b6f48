"""Splink as a deduplicator, with the comparisons that the matching benchmark gives it."""

import duckdb
import numpy as np
import pyarrow as pa
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from benchmarks.matching_splink import BLOCKS, SETTINGS
from matchdb_assets import normalizer
from matchdb_assets.core.components import component_labels

THRESHOLDS = (0.001, 0.01, 0.03, 0.1, 0.3, 0.5, 0.9, 0.99)
PREPARED = """
    WITH keyed AS (
        SELECT unique_id, true_ein, name_key AS name, nullif(street_key, '') AS street,
            upper(city) AS city, nullif(state_abb, '') AS state, nullif(zip5, '') AS zip,
            string_split(name_key, ' ') AS words
        FROM ({keys})
    ),
    uses AS (
        SELECT unique_id, word, count(*) OVER (PARTITION BY word) AS n
        FROM (SELECT unique_id, unnest(words) AS word FROM keyed)
    )
    SELECT *, array_to_string(list_sort(words), ' ') AS sorted
    FROM keyed
    LEFT JOIN (SELECT unique_id, arg_min(word, (n, word)) AS rarest FROM uses GROUP BY ALL)
        USING (unique_id)
"""


def clusterings(rows: pa.Table) -> dict[float, np.ndarray]:
    """Each row's cluster, by threshold. Splink gets our keys, and learns from the truth."""
    con = duckdb.connect().register(
        "given", rows.append_column("unique_id", pa.arange(0, len(rows)))
    )
    normalizer.install(con)
    raw = """(SELECT *, street AS street_raw, NULL AS unit_raw, state AS state_raw, zip AS zip_raw,
        NULL AS zip_plus4_raw FROM given)"""
    keys = normalizer.names_sql(f"({normalizer.addresses_sql(raw)})", "name")
    con.execute(f"CREATE TABLE rows AS {PREPARED.replace('{keys}', keys)}")
    settings = SettingsCreator("dedupe_only", SETTINGS.comparisons, BLOCKS)
    linker = Linker(DuckDBAPI(con).register(con.table("rows")), settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match([block_on("name", "zip")], 0.5)
    linker.training.estimate_u_using_random_sampling(5e6, seed=1)
    linker.training.estimate_m_from_label_column("true_ein")
    pairs = linker.inference.predict(threshold_match_probability=min(THRESHOLDS))
    query = f"SELECT unique_id_l, unique_id_r, match_probability FROM {pairs.physical_name}"
    left, right, chance = (column.to_numpy() for column in con.sql(query).to_arrow_table())
    return {
        t: component_labels(len(rows), left[chance >= t], right[chance >= t]) for t in THRESHOLDS
    }
