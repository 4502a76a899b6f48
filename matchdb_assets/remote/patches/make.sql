-- One row per row of `old` that is gone, and per row of `new` that has come.
-- A gone row has only its number in `old`. A new one has its content, and as `place` the count of
-- kept rows before it.
WITH gone AS (
    SELECT number FROM old ANTI JOIN new ON old.content IS NOT DISTINCT FROM new.content
),

come AS (
    SELECT number, content FROM new ANTI JOIN old ON old.content IS NOT DISTINCT FROM new.content
)

SELECT number, NULL::BIGINT AS place, NULL AS content FROM gone
UNION ALL
SELECT number, number - (row_number() OVER (ORDER BY number) - 1), content FROM come
ORDER BY place NULLS FIRST, number
