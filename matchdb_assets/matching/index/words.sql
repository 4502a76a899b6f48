-- One row per word. A domain's are glued, and no words. The empty word counts every EIN.
WITH written AS (
    SELECT string_split(string_agg(words, ' ') || ' ', ' ') AS words
    FROM index_names
    WHERE line < 2 AND variant <> 6
    GROUP BY ein
)

SELECT word, count(*)::INTEGER AS n_eins
FROM (
    SELECT unnest(list_filter(words, lambda word, i: list_position(words, word) = i)) AS word
    FROM written
)
GROUP BY word
