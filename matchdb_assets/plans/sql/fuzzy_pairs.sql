-- One row for each pair of distinct texts in a block whose similarity reaches the threshold.
-- Such texts share one of their rarest trigrams, early enough in both for the rest to suffice.
WITH candidates AS (
    SELECT DISTINCT a.text_id AS left_text, b.text_id AS right_text
    FROM {rarest} a
    JOIN {rarest} b USING (block, trigram)
    WHERE a.text_id < b.text_id
        AND least(a.remaining, b.remaining) * (1 + {threshold}) >= (a.size + b.size) * {threshold}
),
compared AS (
    SELECT a.id AS a_id, b.id AS b_id, a.size + b.size AS sizes,
        len(list_intersect(a.trigrams, b.trigrams)) AS shared
    FROM candidates
    JOIN {trigrams} a ON a.text_id = left_text
    JOIN {trigrams} b ON b.text_id = right_text
    WHERE a.id <> b.id
)
SELECT least(a_id, b_id) AS left_id, greatest(a_id, b_id) AS right_id,
    shared / (sizes - shared) AS score
FROM compared
WHERE score >= {threshold}
