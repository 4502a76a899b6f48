-- One row per word. The empty word counts every EIN.
WITH own_words AS (
    SELECT DISTINCT ein, unnest(string_split(words || ' ', ' ')) AS word FROM tier_names
)

SELECT word, count(*)::INTEGER AS n_eins FROM own_words GROUP BY word
