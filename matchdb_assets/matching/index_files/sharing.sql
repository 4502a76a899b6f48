-- One row per list of words that several EINs have as a name.
SELECT words, count(*)::INTEGER AS n_sharing
FROM tier_names
WHERE NOT is_second_line
GROUP BY words
HAVING n_sharing > 1
