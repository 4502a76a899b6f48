-- For each column of `raw`, the short value that fills a fifth of its rows or more, if there is
-- one. About 20,000 rows, evenly spread, are enough to tell.
WITH sampled AS (
    SELECT * EXCLUDE (file) FROM raw WHERE rowid % (SELECT 1 + count(*) // 20000 FROM raw) = 0
)

SELECT field, cell AS value, round(count(*) / (SELECT count(*) FROM sampled), 3) AS share
FROM sampled UNPIVOT (cell FOR field IN (COLUMNS(*)))
WHERE length(cell) BETWEEN 1 AND 7
GROUP BY field, cell
HAVING share >= 0.2
QUALIFY row_number() OVER (PARTITION BY field ORDER BY share DESC, cell) = 1
ORDER BY field
