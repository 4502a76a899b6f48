-- One row per query and name that it goes by: the cell, the parts of "X dba Y", the cell
-- without a closing note in brackets, and the trade name.
WITH parts AS (
    SELECT
        query,
        regexp_replace(coalesce(name, ''), $care_of, '') AS cell,
        regexp_split_to_array(cell, $other_name) AS split,
        CASE WHEN regexp_matches(cell, $note) AND NOT regexp_matches(cell, $telling_note)
            THEN regexp_replace(cell, $note, '')
        END AS without_note,
        list_filter(
            split[:3] || [CASE WHEN len(split) > 1 THEN cell END, without_note, dba], lambda part: part <> ''
        ) AS parts
    FROM match_queries
),

match_raw_names AS (
    SELECT query, unnest(parts) AS name_raw, generate_subscripts(parts, 1) AS part FROM parts
)

SELECT
    query,
    part,
    name_raw,
    match_words(name_core) AS words,
    regexp_matches(name_raw, $aside) AS has_aside,
    regexp_matches(name_full, $government) AS is_government,
    is_government OR regexp_matches(name_full, $public_body) AS is_public_body,
    regexp_matches(name_full, $for_profit) AS is_for_profit,
    street_key <> '' AS has_street,
    town IS NOT NULL OR zip IS NOT NULL AS has_town,
    list_concat(
        [coalesce(state_abb, '')],
        state_words,
        list_transform(string_split(town, ' '), lambda word: match_singular(word))
    ) AS place_words
FROM ($names)
JOIN match_query_places USING (query)
LEFT JOIN match_states USING (state_abb)
WHERE name_core <> '' AND NOT name_placeholder
