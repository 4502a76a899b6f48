-- One row per file of `posted` that shows its month: the last of a run of months that each brought
-- a fair number of rows. A slip in a date starts no such run, and a small file has none.
-- The row without a name is for all of the files together.
WITH monthly AS (
    SELECT coalesce(file, '') AS file, month, sum(n_rows) AS n_rows
    FROM (SELECT *, date_trunc('month', day) AS month FROM posted WHERE day IS NOT NULL) AS dated
    GROUP BY GROUPING SETS ((dated.file, month), (month))
),

runs AS (
    SELECT
        *,
        lag(month) OVER year + INTERVAL 1 MONTH = month AS is_next,
        count(*) OVER year AS n_months,
        avg(n_rows) OVER year AS usual,
        coalesce(sum(n_rows) OVER later, 0) AS n_later
    FROM monthly
    WINDOW
        year AS (PARTITION BY file ORDER BY month RANGE INTERVAL 11 MONTH PRECEDING),
        later AS (PARTITION BY file ORDER BY month ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
)

SELECT file, strftime(max(month), '%Y-%m') AS month
FROM runs
WHERE n_months >= 11 AND usual >= 6 AND n_rows >= usual / 20 AND n_later <= 2 + usual / 20
    AND is_next
GROUP BY file
