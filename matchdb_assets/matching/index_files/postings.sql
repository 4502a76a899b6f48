-- One row per term, place and EIN. The key is the term followed by 24 bits of place.
WITH ranked_places AS MATERIALIZED (
    SELECT
        ein,
        place,
        bit_or(tiers) AS tiers,
        row_number() OVER (PARTITION BY ein ORDER BY min(class_rank), place DESC) AS place_rank
    FROM index_addresses
    GROUP BY ein, place
    QUALIFY place_rank <= 4
),

-- In a tier that gives an EIN no address, it is nowhere.
places AS MATERIALIZED (
    FROM ranked_places
    UNION ALL
    SELECT ein, 0, ~coalesce(first.tiers, 0::UTINYINT) & named.tiers AS unplaced, 1
    FROM (SELECT ein, bit_or(tiers) AS tiers FROM index_names GROUP BY ein) AS named
    LEFT JOIN (FROM ranked_places WHERE place_rank = 1) AS first USING (ein)
    WHERE unplaced > 0
),

names AS NOT MATERIALIZED (SELECT ein, tiers, string_split(words, ' ') AS words FROM index_names),

own_words AS (
    SELECT ein, match_term(word) AS term, bit_or(tiers) AS tiers
    FROM (SELECT ein, tiers, unnest(words) AS word FROM names)
    GROUP BY ALL
),

whole_names AS (
    SELECT ein, match_term(text) AS term, tiers
    FROM (
        SELECT ein, tiers, unnest([
            match_any_order(words), match_opening(words), '.' || match_initials(words)
        ]) AS text
        FROM names
    )
    WHERE text IS NOT NULL
),

postings AS (
    SELECT term, place, ein, own_words.tiers & places.tiers AS tiers
    FROM own_words JOIN places USING (ein)
    UNION ALL
    SELECT term, place, ein, whole_names.tiers & first.tiers
    FROM whole_names JOIN (FROM places WHERE place_rank = 1) AS first USING (ein)
    UNION ALL
    SELECT match_term(door), place, ein, tiers
    FROM (SELECT *, match_door(street_key) AS door FROM index_addresses)
    WHERE door IS NOT NULL
)

SELECT (term << 24) + place AS key, ein, tiers FROM postings WHERE tiers > 0
