-- One row per term, place and EIN. The key is the term, 24 bits of place and 4 of prominence.
WITH ranked_places AS MATERIALIZED (
    SELECT
        ein,
        place,
        bit_or(editions) AS editions,
        row_number() OVER (PARTITION BY ein ORDER BY min(class_rank), place DESC) AS place_rank
    FROM index_addresses
    WHERE class_rank < 4
    GROUP BY ein, place
    QUALIFY place_rank <= 3
),

-- In an edition that gives an EIN no address, it is nowhere.
places AS MATERIALIZED (
    FROM ranked_places
    UNION ALL
    SELECT ein, 0, ~coalesce(first.editions, 0::UTINYINT) & named.editions AS unplaced, 1
    FROM (SELECT ein, bit_or(editions) AS editions FROM index_names GROUP BY ein) AS named
    LEFT JOIN (FROM ranked_places WHERE place_rank = 1) AS first USING (ein)
    WHERE unplaced > 0
),

own AS NOT MATERIALIZED (
    SELECT term, place, ein, terms.editions & places.editions AS editions
    FROM (FROM match_name_term WHERE reach > 0) AS terms
    JOIN places USING (ein)
    WHERE place_rank <= reach
),

-- A facility's words are posted where it is. Any other term stays at one place for each EIN, since
-- its postings count the namesakes.
hosted AS (
    SELECT term, min(place) AS place, ein, bit_or(editions) AS editions
    FROM match_facility_term AS new
    ANTI JOIN (FROM own SEMI JOIN match_facility_term USING (ein)) AS old
        ON new.ein = old.ein AND new.term = old.term AND new.editions & ~old.editions = 0
        AND (reach = 1 OR new.place = old.place)
    GROUP BY term, ein, if(reach = 1, 0, place)
),

postings AS (
    FROM own
    UNION ALL
    FROM hosted
    UNION ALL
    SELECT term, NULL, ein, editions FROM match_name_term WHERE reach = 0
    UNION ALL
    SELECT term, place, ein, bit_or(editions)
    FROM index_addresses JOIN match_door USING (street_key)
    GROUP BY ALL
)

SELECT (term << 28) + (coalesce(place, 15 - prominence) << 4) + prominence AS key, ein, editions
FROM postings
JOIN (SELECT ein, prominence::INTEGER AS prominence FROM index_entities) USING (ein)
WHERE editions > 0
