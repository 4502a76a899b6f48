-- One row per query: its address, and the places that it points to.
-- Without a ZIP code, the last address cell may hold a whole address, which is read from its end.
WITH cells AS (
    SELECT
        *,
        CASE WHEN zip IS NULL THEN regexp_replace(
            norm_upper(coalesce(city, street)), $country, ''
        ) END AS cell
    FROM match_queries
),

zip_cut AS (
    SELECT * REPLACE (
        coalesce(zip, nullif(regexp_extract(cell, $trailing_zip, 1), '')) AS zip,
        regexp_replace(cell, $trailing_zip, '') AS cell
    )
    FROM cells
    WHERE cell IS NOT NULL AND NOT regexp_matches(cell, $trailing_box)
),

state_cut AS (
    SELECT
        *,
        nullif(regexp_extract(cell, $trailing_state, 1), '') AS last_state,
        regexp_replace(cell, $trailing_state, '') AS before_state
    FROM zip_cut
),

endings AS (
    SELECT
        query,
        regexp_extract(before_state, '(?:\b[A-Z][A-Z.'']*[ -]*){1,4}$') AS tail,
        unnest(generate_series(1, 4)) AS n_words,
        array_to_string(string_split(tail, ' ')[-n_words:], ' ') AS ending
    FROM state_cut
),

known_towns AS (
    SELECT query, arg_max(ending, strlen(ending)) AS known_town
    FROM endings
    WHERE match_town(norm_clean(ending)) IN (SELECT town FROM match_towns)
    GROUP BY query
),

-- CT and NE also end streets, so a state needs a ZIP code after it, or a comma or town before it.
town_cut AS (
    SELECT
        *,
        coalesce(
            nullif(regexp_extract(before_state, '(?:^|,) *([^,0-9]+)$', 1), ''), known_town, ''
        ) AS last_town,
        zip IS NOT NULL OR last_state IS NOT NULL AND (
            known_town IS NOT NULL OR before_state = '' OR cell[strlen(before_state) + 1] = ','
        ) OR last_state IS NULL AND contains(cell, ',') AND known_town = last_town AS has_tail
    FROM state_cut
    LEFT JOIN known_towns USING (query)
),

tails AS (
    SELECT
        query,
        CASE
            WHEN city IS NULL THEN rtrim(before_state[:strlen(before_state) - strlen(last_town)], ', ')
            ELSE street
        END AS street,
        CASE WHEN city IS NULL THEN last_town ELSE before_state END AS city,
        coalesce(state, last_state) AS state,
        zip
    FROM town_cut
    -- A town may bear a state's name: Washington, New York, Wyoming.
    WHERE has_tail AND (before_state <> '' OR city IS NULL)
),

match_raw_addresses AS (
    SELECT
        query,
        coalesce(tails.street, given.street) AS street_raw,
        unit AS unit_raw,
        norm_upper(coalesce(tails.city, given.city, '')) AS city,
        coalesce(tails.state, given.state) AS state_raw,
        coalesce(tails.zip, given.zip) AS zip_raw,
        NULL AS zip_plus4_raw
    FROM match_queries AS given
    LEFT JOIN tails USING (query)
),

addresses AS (
    SELECT
        query,
        street_key,
        norm_clean(city) AS city,
        state_abb,
        nullif(match_place(state_abb, NULL), 0) AS state_place,
        zip5::INTEGER AS zip
    FROM ($addresses)
),

zip_states AS (
    SELECT zip3, arg_max(state_place, (n, state_place)) AS zip_state_place
    FROM (
        SELECT (place & 131071) // 100 AS zip3, place & ~131071 AS state_place, sum(n_addresses) AS n
        FROM match_towns
        GROUP BY ALL
    )
    GROUP BY zip3
),

-- The ZIP codes that hold a town's addresses, leaving out the mistyped ones.
town_ranges AS (
    SELECT
        town,
        place & ~131071 AS town_state_place,
        min(place) AS town_from,
        max(place) AS town_to,
        sum(n_addresses) AS n
    FROM (
        FROM match_towns
        WHERE town IN (SELECT match_town(city) FROM addresses)
        QUALIFY 20 * n_addresses >= max(n_addresses) OVER (PARTITION BY town, place >> 17)
    )
    GROUP BY ALL
)

SELECT
    query,
    street_key,
    match_town(city) AS town,
    state_abb,
    zip,
    state_place,
    zip_state_place,
    town_from,
    town_to
FROM addresses
LEFT JOIN zip_states ON zip3 = zip // 100
LEFT JOIN town_ranges ON town_ranges.town = match_town(city)
    AND town_state_place = coalesce(state_place, zip_state_place, town_state_place)
QUALIFY row_number() OVER (PARTITION BY query ORDER BY n DESC, town_from) = 1
