-- One row per row of the new file, with what sorts it: new rows precede the kept one at their place.
WITH gone AS (
    SELECT number, row_number() OVER (ORDER BY number) AS n_gone FROM patch WHERE place IS NULL
)

SELECT old.number - coalesce(n_gone, 0) AS place, true AS is_kept, old.number, content
FROM old
ASOF LEFT JOIN gone ON old.number >= gone.number
WHERE old.number IS DISTINCT FROM gone.number
UNION ALL
SELECT place, false, number, content FROM patch WHERE place IS NOT NULL
