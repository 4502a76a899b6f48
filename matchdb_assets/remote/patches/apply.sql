-- The rows of the new file, in order. A shift holds until the patch's next row.
WITH run AS (
    SELECT number AS first, lead(number, 1, $n_rows) OVER (ORDER BY number) AS next, shift FROM patch
),

placed AS (
    SELECT unnest(range(first, next)) AS number, shift FROM run
)

SELECT $edited
FROM placed
LEFT JOIN old ON old.number = placed.number + shift
LEFT JOIN patch ON patch.number = placed.number
ORDER BY placed.number
