-- One row for each judged pair of leaves that every resolver has. The majority's judgement stands,
-- and a tied pair is left out.
WITH judged AS (
    SELECT judgement, leaf, endorsed FROM store.judgements WHERE {chosen} AND {in_every_resolver}
)
SELECT a.leaf AS left_id, b.leaf AS right_id, avg((a.endorsed = b.endorsed)::INT) > 0.5 AS is_same
FROM judged a
JOIN judged b USING (judgement)
WHERE a.leaf < b.leaf
GROUP BY a.leaf, b.leaf
HAVING avg((a.endorsed = b.endorsed)::INT) <> 0.5
