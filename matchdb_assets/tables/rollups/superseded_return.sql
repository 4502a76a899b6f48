-- One row per EIN and replaced return. This is the one test of a rollup that crosses EINs.
WITH mention AS NOT MATERIALIZED (
    FROM obs WHERE closed_in IS NULL AND asserted_by IS NOT NULL AND period IS NOT NULL
),

superseded AS (
    SELECT source, record_key
    FROM (
        SELECT source, asserted_by, period, record_key, max(filed_at) AS filed_at
        FROM mention
        GROUP BY ALL
    )
    QUALIFY row_number() OVER (
        PARTITION BY source, asserted_by, period ORDER BY filed_at DESC NULLS LAST, record_key DESC
    ) > 1
)

SELECT DISTINCT ein, source, record_key
FROM mention
SEMI JOIN superseded USING (source, record_key)
