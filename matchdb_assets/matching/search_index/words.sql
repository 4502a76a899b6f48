-- One row per first character: its words in order, and the names that have each. Initials start
-- with an underscore and towns with an at sign. Packed as text, the whole is read in milliseconds.
WITH counted AS (
    SELECT word, count(*) AS n FROM posting GROUP BY word
    UNION ALL
    SELECT '@' || town, count(*) FROM entry WHERE town <> '' GROUP BY town
)

SELECT
    word[1] AS letter,
    string_agg(word, ',' ORDER BY word) AS words,
    string_agg(n::VARCHAR, ',' ORDER BY word) AS counts
FROM counted
GROUP BY letter
ORDER BY letter
