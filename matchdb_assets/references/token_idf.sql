-- One row per word, with the log of how rare the rows that hold it are.
WITH names AS (SELECT *, 0 AS cell FROM name_freq)

SELECT token, ln((SELECT sum(n) FROM name_freq) / n) AS idf FROM norm_token_counts('names')
