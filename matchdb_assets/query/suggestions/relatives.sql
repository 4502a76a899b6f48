-- One row per two organizations of which one has named the other as related, each way round.
WITH tie AS (
    SELECT ein_number(ein_a) AS a, ein_number(ein_b) AS b, last_year
    FROM stored.filed_relation
    WHERE relation = 'related_entity' AND ein_b IS NOT NULL
)

SELECT ein, other, max(last_year) AS year
FROM (SELECT a AS ein, b AS other, last_year FROM tie UNION ALL SELECT b, a, last_year FROM tie)
GROUP BY ALL
ORDER BY ALL
