-- One row per query and EIN that the list or a reviewer states. It is compared, found or not.
SELECT DISTINCT (query << $ein_bits) + stated_ein AS pair
FROM (
    SELECT query, unnest([given_ein, picked_ein]) AS stated_ein
    FROM match_queries SEMI JOIN match_query_names USING (query)
)
WHERE stated_ein IS NOT NULL
