-- One row: counts of pairs among the records whose true cluster is known.
WITH cells AS (
    SELECT root, cluster, count(*) AS n
    FROM ({entities}) e
    JOIN {known} k USING (source, key)
    GROUP BY root, cluster
)
SELECT
    (SELECT sum(n * (n - 1) // 2) FROM cells) AS right_pairs,
    (SELECT sum(n * (n - 1) // 2) FROM (SELECT sum(n) AS n FROM cells GROUP BY root)) AS found_pairs,
    (SELECT sum(n * (n - 1) // 2) FROM (SELECT sum(n) AS n FROM cells GROUP BY cluster)) AS true_pairs
