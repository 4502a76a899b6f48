-- One row per EIN and replaced return. Such tests cross EINs, so they are tables of their own.
WITH mention AS NOT MATERIALIZED (
    FROM obs WHERE closed_in IS NULL AND asserted_by IS NOT NULL AND period IS NOT NULL
),

-- By tag, since an original and its amendment may come from different sources.
superseded AS (
    SELECT tag, record_key
    FROM (
        SELECT tag, asserted_by, period, record_key, max(filed_at) AS filed_at
        FROM mention
        GROUP BY ALL
    )
    QUALIFY row_number() OVER (
        PARTITION BY tag, asserted_by, period ORDER BY filed_at DESC NULLS LAST, record_key DESC
    ) > 1
)

SELECT DISTINCT ein, source, record_key
FROM mention
SEMI JOIN superseded USING (tag, record_key)
