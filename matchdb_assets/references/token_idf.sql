-- One row per word, with the log of how rare the rows that hold it are.
SELECT token, ln((SELECT sum(n) FROM name_freq) / sum(n)) AS idf
FROM (SELECT unnest(norm_tokens(name_key)) AS token, n FROM name_freq)
GROUP BY token
