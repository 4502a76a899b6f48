-- One row per row of `new` that is not simply the next row of `old`.
-- A row's source is the old row at `number + shift`, and `edits` has the values that differ from it.
-- Hashes only suggest the source, so a collision costs bytes and nothing else.
WITH paired AS (
    SELECT number, source - number AS shift
    FROM (SELECT number, hash($columns) AS digest FROM new)
    LEFT JOIN (SELECT hash($columns) AS digest, min(number) AS source FROM old GROUP BY 1)
        USING (digest)
),

-- A row with no equal is often an edit of the one that follows its predecessor's source.
guessed AS (
    SELECT number, coalesce(last_value(shift IGNORE NULLS) OVER (ORDER BY number), 0) AS shift
    FROM paired
),

placed AS (
    SELECT *, shift IS DISTINCT FROM lag(shift) OVER (ORDER BY number) AS starts_run FROM guessed
)

SELECT new.number, shift, struct_pack($edits) AS edits
FROM placed
JOIN new USING (number)
LEFT JOIN old ON old.number = placed.number + shift
WHERE starts_run OR $differs
ORDER BY new.number
