-- Grain: one row per line, of one copy of each return. Within a file, the return that counts is
-- marked already. But the IRS's zips repeat returns, and an amendment comes in a later zip.
WITH copies AS (
    SELECT
        ein, tax_year, object_id, part,
        max(max(filed_at)) OVER (PARTITION BY ein, object_id) AS filed_at,
        bool_and(is_superseded) AS is_superseded,
        bool_and(is_withdrawn) AS is_withdrawn
    FROM officer_line
    SEMI JOIN (FROM officer_line WHERE strlen(part) > 4) USING (ein, tax_year)
    GROUP BY ein, tax_year, object_id, part
),

ranked AS (
    SELECT
        ein, tax_year, object_id, part,
        row_number() OVER (
            PARTITION BY ein, object_id ORDER BY is_withdrawn, strlen(part) > 4, part
        ) > 1 AS is_repeat,
        object_id <> first_value(object_id) OVER (
            PARTITION BY ein, tax_year
            ORDER BY is_superseded, filed_at DESC NULLS LAST, object_id DESC
        ) AS is_replaced
    FROM copies
)

SELECT officer_line.* EXCLUDE (part) REPLACE (coalesce(is_replaced, false) OR is_superseded AS is_superseded)
FROM officer_line
LEFT JOIN ranked USING (ein, tax_year, object_id, part)
WHERE is_repeat IS NOT TRUE
