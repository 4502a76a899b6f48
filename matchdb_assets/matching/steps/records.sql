-- One row per name of each shortlisted EIN, the legal name first. A name in two lines gets a
-- further row that joins them: PTA UTAH CONGRESS and HILLCREST HIGH PTSA.
SELECT *, false AS is_both_lines FROM match_names
UNION ALL
SELECT
    legal.* REPLACE (
        line.variant_rank AS variant_rank,
        legal.words || ' ' || line.words AS words,
        legal.name_raw || ' ' || line.name_raw AS name_raw,
        1 AS n_sharing
    ),
    true
FROM match_names AS legal
JOIN match_names AS line USING (ein)
WHERE legal.variant_rank = 1 AND line.variant_rank = 2 AND NOT contains(legal.words, line.words)
ORDER BY ALL
