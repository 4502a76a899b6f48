-- One row per query and area to search: three nested ranges of places, from state to ZIP code.
-- A query whose ZIP code disagrees with its town or state has two areas, as either may be the slip.
WITH areas AS (
    SELECT
        query,
        zip_state_place AS state_from,
        zip_state_place + 131071 AS state_to,
        zip_state_place + zip // 100 * 100 AS near_from,
        near_from + 99 AS near_to,
        zip_state_place + zip AS here_from,
        here_from AS here_to
    FROM match_query_places
    WHERE zip_state_place IS NOT NULL
    UNION ALL
    SELECT
        query,
        coalesce(state_place, town_from & ~131071, 0) AS state_from,
        coalesce(coalesce(state_place, town_from) | 131071, (1 << 24) - 1) AS state_to,
        coalesce(town_from, state_from),
        coalesce(town_to, state_to),
        coalesce(town_from, state_from),
        coalesce(town_to, state_to)
    FROM match_query_places
    WHERE zip_state_place IS NULL
        OR zip_state_place <> state_place
        OR zip // 100 NOT BETWEEN (town_from & 131071) // 100 AND (town_to & 131071) // 100
)

FROM areas ORDER BY ALL
