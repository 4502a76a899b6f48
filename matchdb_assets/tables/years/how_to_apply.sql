-- One row per program of each foundation's latest return, or one row if that names none.
WITH latest AS (
    SELECT ein, tax_year, object_id
    FROM tax_return
    WHERE form = '990PF'
    QUALIFY row_number() OVER (
        PARTITION BY ein ORDER BY tax_year DESC, period_end DESC, object_id DESC
    ) = 1
),
terms AS (
    SELECT ein, record_key AS object_id, arg_max_null(is_preselected, part) AS is_preselected
    FROM terms_of_grants
    WHERE closed_in IS NULL
    GROUP BY ALL
),
programs AS (
    SELECT * RENAME (record_key AS object_id)
    FROM grant_program
    WHERE closed_in IS NULL
    -- Two zips may hold one return.
    QUALIFY part = max(part) OVER (PARTITION BY ein, record_key)
)
SELECT
    * REPLACE (coalesce(is_preselected, false) AS is_preselected),
    row_number() OVER (PARTITION BY ein ORDER BY trace_key) AS program
FROM latest
LEFT JOIN terms USING (ein, object_id)
LEFT JOIN programs USING (ein, object_id)
