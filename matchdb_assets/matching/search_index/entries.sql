-- One row per EIN and name. Its words stand between spaces, so that each can be found whole.
-- A chapter is known by its parent's name and its own second line together, so each of the two
-- also has the other's words, after a bar.
CREATE TABLE entry AS
WITH organization AS (
    SELECT
        replace(ein[5:], '-', '')::INTEGER AS ein,
        name, second_name, city, state,
        exempt_status, org_type, is_deductible, subsection, ntee_code, revenue,
        coalesce(town, '') AS town,
        greatest(revenue, income, assets // 4) AS size,
        round(4 * (
            0.6 * ln(greatest(size, 20000) / 20000) + if(active, 2.5, 0)
            + if(subsection = '03', 1, 0)
        ))::TINYINT AS prior
    FROM judged_standing
    JOIN profile USING (ein)
    LEFT JOIN town USING (city)
),

two_lines AS (
    SELECT
        ein,
        min(words) FILTER (name_raw = name) AS first_line,
        min(words) FILTER (name_raw = second_name) AS second_line
    FROM index_names
    JOIN (
        SELECT replace(ein[5:], '-', '')::INTEGER AS ein, name, second_name
        FROM profile WHERE second_name <> name
    ) USING (ein)
    GROUP BY ein
)

SELECT
    ein, prior, variant_rank, town, state, subsection, ntee_code, exempt_status,
    size > 0 AS is_filer,
    row_number() OVER (PARTITION BY ein ORDER BY variant_rank, words)::SMALLINT AS slot,
    concat(
        ' ', index_names.words, ' |',
        ' ' || CASE words WHEN first_line THEN second_line WHEN second_line THEN first_line END || ' '
    ) AS words,
    len(string_split(regexp_replace(' ' || words, getvariable('slight'), '', 'g'), ' ')) - 1 AS n_words,
    regexp_matches(words, getvariable('companion')) AS is_companion,
    -- One column, since a look-up pays for each column that it reads.
    concat(
        coalesce(name, name_raw), chr(9), second_name, chr(9),
        if(name_raw IN (name, second_name) OR name IS NULL, '', name_raw), chr(9),
        city, chr(9), state, chr(9), exempt_status, chr(9), org_type, chr(9), ntee_code, chr(9),
        is_deductible::INTEGER, chr(9), revenue
    ) AS shown
FROM index_names
JOIN organization USING (ein)
LEFT JOIN two_lines USING (ein)
WHERE index_names.words <> '';

-- A name is found by each of its words and, if the body is large enough to file, by its initials.
CREATE TABLE posting AS
SELECT entry_id, unnest(string_split(line || CASE WHEN is_filer THEN
    regexp_extract(' _' || regexp_replace(line, '(\w)\w* ?', '\1', 'g'), '^ _[A-Z]{3,7}$')
ELSE '' END, ' ')) AS word
FROM (SELECT rowid::INTEGER AS entry_id, is_filer, split_part(words, ' |', 1)[2:] AS line FROM entry)
