-- One row per answer. The lines are chosen and numbered without their text, which is bulky.
WITH answer AS NOT MATERIALIZED (FROM narrative WHERE closed_in IS NULL AND occurrence = 1),

latest AS (
    SELECT
        ein, period,
        arg_max(record_key, (coalesce(filed_at, '-infinity'), record_key)) AS record_key
    FROM answer
    GROUP BY ein, period
),

numbered AS (
    SELECT
        written_in, log_row,
        row_number() OVER (
            PARTITION BY ein, period, text_kind ORDER BY trace_key, first_seq, log_row
        ) AS line
    FROM answer
    SEMI JOIN latest USING (ein, period, record_key)
    ANTI JOIN (SELECT part, ein, tax_year AS period, kind AS text_kind FROM orgtext_overlap)
        USING (part, ein, period, text_kind)
)

SELECT ein, period AS tax_year, text_kind AS kind, line, text, record_key AS object_id
FROM answer
JOIN numbered USING (written_in, log_row)
