-- One row per EIN and name. Its words stand between spaces, so that each can be found whole.
-- A chapter is known by its parent's name and its own second line together, so each of the two
-- also has the other's words, after a bar.
CREATE TABLE entry AS
WITH organization AS (
    SELECT
        replace(ein[5:], '-', '')::INTEGER AS ein,
        name, second_name, city, state,
        exempt_status, org_type, is_deductible, subsection, ntee_code, revenue,
        coalesce(town, '') AS town
    FROM judged_standing
    JOIN profile USING (ein)
    LEFT JOIN town USING (city)
),

two_lines AS (
    SELECT ein, min(first.words) AS first_line, arg_min(second.words, second.position) AS second_line
    FROM (FROM index_names WHERE position = 1) AS first
    JOIN (FROM index_names WHERE position > 1 AND variant = 2 AND line = 1) AS second USING (ein)
    GROUP BY ein
)

SELECT
    ein, variant, town, state, subsection, ntee_code, exempt_status,
    position AS slot,
    CASE WHEN size IS NOT NULL OR prominence > 0 THEN
        regexp_replace(light_key(name_raw), '\bTHE | (?:INC|INCORPORATED|THE)$', '', 'g')
    END AS spelled,
    (
        2 * prominence + if(layer = 1, 5, 0) + if(subsection = '03', 2, 0) - is_subordinate::INTEGER
    )::TINYINT AS prior,
    concat(' ', words, ' |', ' ' || CASE
        WHEN position = 1 THEN second_line
        WHEN variant = 2 AND line = 1 THEN first_line
    END || ' ') AS words,
    len(string_split(regexp_replace(' ' || words, getvariable('slight'), '', 'g'), ' ')) - 1 AS n_words,
    -- One column, since a look-up pays for each column that it reads.
    concat(
        coalesce(name, name_raw), chr(9), second_name, chr(9),
        if(name_raw IN (name, second_name) OR name IS NULL, '', name_raw), chr(9),
        city, chr(9), state, chr(9), exempt_status, chr(9), org_type, chr(9), ntee_code, chr(9),
        is_deductible::INTEGER, chr(9), revenue
    ) AS shown
FROM index_names
JOIN organization USING (ein)
JOIN index_entities USING (ein)
LEFT JOIN two_lines USING (ein)
WHERE line < 2 AND index_names.words <> ''
