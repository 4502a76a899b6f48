-- One row per EIN and further copy of a return. The copy that counts is the first by source and part.
WITH written AS NOT MATERIALIZED (FROM obs WHERE closed_in IS NULL),

repeated AS (
    FROM (SELECT DISTINCT tag, kind, record_key, source, part FROM written)
    QUALIFY row_number() OVER (PARTITION BY tag, kind, record_key ORDER BY source, part) > 1
)

SELECT DISTINCT ein, tag, source, part, record_key
FROM written
SEMI JOIN repeated USING (tag, kind, record_key, source, part)
