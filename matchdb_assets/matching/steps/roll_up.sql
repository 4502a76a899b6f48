-- One row per undecided query that belongs to a family of EINs, though to no one member for sure.
WITH members AS (
    SELECT
        query,
        cluster_id,
        cluster_type,
        size,
        brand,
        likeness,
        CASE nearness WHEN $street THEN 1.0 WHEN $zip THEN 0.8 ELSE 0 END AS address_likeness
    FROM match_candidates
    JOIN match_families USING (ein)
    WHERE tier <> 'YES' AND veto IS NULL AND doubt IS DISTINCT FROM 'hosted'
),

families AS (
    SELECT
        query,
        cluster_id,
        cluster_type,
        size,
        brand,
        max(likeness) AS best_name,
        max(address_likeness) AS best_address,
        max(likeness + address_likeness) AS best_member
    FROM members
    GROUP BY ALL
    HAVING best_name >= 0.9 AND best_address >= 0.8
),

query_words AS (
    SELECT query, flatten(list(words)) AS words
    FROM match_query_names SEMI JOIN families USING (query)
    GROUP BY query
)

SELECT
    query,
    cluster_id AS family_id,
    cluster_type AS family_type,
    size AS family_size,
    CASE
        WHEN best_member >= best_name + best_address THEN 'same_member'
        WHEN size <= 25 THEN 'small_cluster'
        WHEN list_contains(words, match_singular(brand)) THEN 'brand'
    END AS family_basis
FROM families
JOIN query_words USING (query)
WHERE family_basis IS NOT NULL
QUALIFY row_number() OVER (
    PARTITION BY query ORDER BY best_name + best_address DESC, size, cluster_id
) = 1
