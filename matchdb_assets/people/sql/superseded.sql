-- Grain: one row per prepared line of a user's files, in which a return's id may recur each year.
WITH stated AS (
    SELECT *, tax_year AS period, object_id || ' ' || tax_year AS record_key FROM prepared
)

SELECT stated.* EXCLUDE (period, record_key) REPLACE (replaced_by IS NOT NULL AS is_superseded)
FROM stated
LEFT JOIN replaced('stated') USING (ein, record_key)
