-- Postings for each EIN that would be lost among the hundreds of chapters that bear its name.
WITH parent AS MATERIALIZED (
    SELECT ein, string_split(words, ' ') AS words
    FROM tier_names
    SEMI JOIN (FROM index_sharing WHERE n_sharing > 10) USING (words)
    WHERE is_active AND NOT is_subordinate
)

SELECT (match_term('!' || match_any_order(words)) << 24) + coalesce(place, 0) AS key, ein
FROM parent
LEFT JOIN (
    SELECT ein, arg_min(place, (class_rank, -place)) AS place
    FROM tier_addresses
    SEMI JOIN parent USING (ein)
    GROUP BY ein
) USING (ein)
