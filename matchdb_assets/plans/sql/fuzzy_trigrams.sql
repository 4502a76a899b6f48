-- One row for each distinct text in a block, with its trigrams as numbers, rarest first.
WITH texts AS MATERIALIZED (
    SELECT
        row_number() OVER () AS text_id,
        dense_rank() OVER (ORDER BY block) AS block,
        min(id) AS id,
        ' ' || text || ' ' AS padded
    FROM {texts} t
    GROUP BY t.block, text
    QUALIFY count(*) OVER (PARTITION BY t.block) > 1
),
trigrams AS MATERIALIZED (
    SELECT
        text_id,
        unnest(list_distinct([padded[i:i + 2] FOR i IN range(1, length(padded) - 1)])) AS trigram
    FROM texts
),
ranks AS (
    SELECT trigram, (row_number() OVER (ORDER BY count(*), trigram))::INTEGER AS rank
    FROM trigrams
    GROUP BY trigram
),
ranked AS (
    SELECT text_id, list_sort(list(rank)) AS trigrams
    FROM trigrams
    JOIN ranks USING (trigram)
    GROUP BY text_id
)
SELECT text_id, block, id, trigrams, len(trigrams) AS size FROM texts JOIN ranked USING (text_id)
