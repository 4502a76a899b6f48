-- One row per query and shortlisted EIN: how near the EIN's nearest address is to the query's.
WITH compared AS (
    SELECT
        query,
        ein,
        address.row,
        class_rank,
        place >> 17 > 0 AND coalesce(state_place, zip_state_place) IS NOT NULL AS are_states_known,
        coalesce((place & ~131071) IN (state_place, zip_state_place), false) AS is_same_state,
        is_same_state OR NOT are_states_known AS may_be_same_state,
        place & 131071 = zip AS is_same_zip,
        (place & 131071) // 100 = zip // 100 AS is_same_area,
        asked.town = address.town OR jaro_similarity(asked.town, address.town) > 0.9 AS is_same_town,
        CASE
            WHEN asked.street_key = address.street_key THEN asked.street_key <> ''
            WHEN match_door(asked.street_key) = match_door(address.street_key) THEN
                jaro_winkler_similarity(match_road(asked.street_key), match_road(address.street_key)) > 0.8
                OR list_contains(string_split(asked.street_key, ' '), split_part(match_road(address.street_key), ' ', 1))
                OR list_contains(string_split(address.street_key, ' '), split_part(match_road(asked.street_key), ' ', 1))
        END AS is_same_street,
        asked.town IS NULL AND zip IS NULL AS has_no_town
    FROM match_pairs
    JOIN match_query_places AS asked USING (query)
    JOIN match_addresses AS address USING (ein)
),

graded AS (
    SELECT
        *,
        CASE
            WHEN is_same_street AND (is_same_area OR is_same_town OR has_no_town AND may_be_same_state)
                THEN $street
            WHEN is_same_zip THEN $zip
            WHEN is_same_town AND may_be_same_state THEN $town
            WHEN is_same_area THEN $area
            WHEN is_same_state THEN $state
            WHEN are_states_known THEN $elsewhere
            ELSE $unknown
        END AS nearness
    FROM compared
),

-- An EIN's rows are in a fixed order, so the row number settles ties alike in any batch.
nearest AS (
    SELECT query, ein, max((nearness::BIGINT << 40) + ((3 - class_rank)::BIGINT << 32) + row) AS best
    FROM graded
    GROUP BY query, ein
)

SELECT
    query,
    match_pairs.ein,
    coalesce(best >> 40, $unknown) AS nearness,
    best & 4294967295 AS address_row,
    given_ein IS NOT NULL AS has_given,
    match_pairs.ein IS NOT DISTINCT FROM given_ein AS is_given,
    match_pairs.ein IS NOT DISTINCT FROM picked_ein AS is_picked
FROM match_pairs
SEMI JOIN match_names USING (ein)
LEFT JOIN nearest USING (query, ein)
JOIN match_queries USING (query)
ORDER BY query, match_pairs.ein
