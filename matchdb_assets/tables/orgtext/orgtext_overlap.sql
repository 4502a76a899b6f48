-- One row per file, organization, tax year and kind of answer that another year's file supplies.
WITH answer AS NOT MATERIALIZED (FROM narrative WHERE closed_in IS NULL),

-- Two files can share a tax year only where one is a zip, or has a row of a year not its own.
contested AS (
    SELECT DISTINCT part, ein, period, text_kind, record_key, filed_at
    FROM answer
    SEMI JOIN (SELECT ein, period FROM answer WHERE period::VARCHAR <> part) USING (ein, period)
),

latest AS (
    SELECT
        ein, period,
        arg_max(record_key, (coalesce(filed_at, '-infinity'), record_key)) AS record_key
    FROM contested
    GROUP BY ein, period
),

supplier AS (
    SELECT ein, period, text_kind, arg_min(part, (period::VARCHAR <> part, part)) AS part
    FROM contested
    SEMI JOIN latest USING (ein, period, record_key)
    GROUP BY ein, period, text_kind
)

SELECT DISTINCT part, ein, period AS tax_year, text_kind AS kind
FROM contested
ANTI JOIN supplier USING (part, ein, period, text_kind)
