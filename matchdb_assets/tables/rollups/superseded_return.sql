-- One row per EIN and copy of a return that does not count. This is the one test of a rollup that
-- crosses EINs.
WITH written AS NOT MATERIALIZED (
    SELECT
        ein, tag, kind, source, coalesce(part, '') AS part, record_key, period, filed_at,
        coalesce(asserted_by, ein) AS filer
    FROM obs
    WHERE closed_in IS NULL AND period IS NOT NULL AND (asserted_by IS NOT NULL OR kind = 'series')
),

copies AS (
    SELECT
        tag, kind, filer, period, record_key, source, part,
        max(max(filed_at)) OVER of_one_return AS filed_at,
        row_number() OVER (of_one_return ORDER BY source, part) > 1 AS is_repeat
    FROM written
    GROUP BY tag, kind, filer, period, record_key, source, part
    WINDOW of_one_return AS (PARTITION BY tag, kind, filer, period, record_key)
),

-- What a filer once called itself stays on record, whatever it filed later.
superseded AS (
    FROM copies
    QUALIFY is_repeat OR (kind = 'mentions' AND record_key <> first_value(record_key) OVER (
        PARTITION BY tag, kind, filer, period ORDER BY filed_at DESC NULLS LAST, record_key DESC
    ))
)

SELECT ein, tag, source, part, record_key, bool_or(is_repeat) AS is_repeat
FROM written
JOIN superseded USING (tag, kind, filer, source, part, record_key)
GROUP BY ALL
