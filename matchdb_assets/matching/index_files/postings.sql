-- One row per term, place and EIN. The key is the term followed by 24 bits of place.
WITH ranked_places AS (
    SELECT
        ein,
        place,
        row_number() OVER (PARTITION BY ein ORDER BY min(class_rank), place DESC) AS place_rank
    FROM match_index_addresses
    GROUP BY ein, place
    QUALIFY place_rank <= 4
),

names AS (
    SELECT
        ein,
        string_split(words, ' ') AS words,
        -- A parent would be lost among the hundreds of chapters that bear its name.
        n_sharing > 10 AND is_active AND NOT is_subordinate AS may_be_parent
    FROM match_index_names
),

own_words AS (
    SELECT DISTINCT ein, match_term(word) AS term
    FROM (SELECT ein, unnest(words) AS word FROM names)
),

whole_names AS (
    SELECT ein, match_term(text) AS term
    FROM (
        SELECT
            ein,
            unnest([
                match_any_order(words),
                match_opening(words),
                '.' || match_initials(words),
                CASE WHEN may_be_parent THEN '!' || match_any_order(words) END
            ]) AS text
        FROM names
    )
    WHERE text IS NOT NULL
),

postings AS (
    SELECT term, place, ein FROM own_words LEFT JOIN ranked_places USING (ein)
    UNION ALL
    SELECT term, place, ein
    FROM whole_names LEFT JOIN (FROM ranked_places WHERE place_rank = 1) USING (ein)
    UNION ALL
    SELECT match_term(match_door(street_key)), place, ein
    FROM match_index_addresses
    WHERE match_door(street_key) IS NOT NULL
)

SELECT (term << 24) + coalesce(place, 0) AS key, ein FROM postings
