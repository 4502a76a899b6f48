-- A part that the user parsed, in the parser's form. NA is a name where the full name has it.
CREATE OR REPLACE TEMP MACRO name_part(part, full_name) AS CASE
    WHEN part IS NULL THEN NULL
    WHEN part = 'NA' AND NOT regexp_matches(coalesce(full_name, ''), '(?i)\bNA\b') THEN ''
    ELSE canon(translate(latin_letters(part), '.''', ' '))
END;

-- Grain: one row per line, in order. A user's own parsing replaces ours. A part that they left
-- blank is empty, and one for which they have no column is null.
WITH tidied AS (
    SELECT
        name_part(salutation, NULL) AS salutation,
        name_part(first_name, name) AS first_name,
        name_part(middle_name, NULL) AS middle_name,
        name_part(last_name, name) AS last_name,
        name_part(suffix, NULL) AS suffix,
        regexp_extract(upper(trim(gender)), '^[MF]') AS gender,
        ours
    FROM own_parts
)
SELECT
    nullif(coalesce(if(is_parsed, salutation, NULL), ours.salutation), '') AS salutation,
    nullif(coalesce(if(is_parsed, first_name, NULL), ours.first), '') AS first_name,
    nullif(coalesce(if(is_parsed, middle_name, NULL), ours.middle), '') AS middle_name,
    nullif(coalesce(if(is_parsed, last_name, NULL), ours.last), '') AS last_name,
    nullif(coalesce(if(is_parsed, suffix, NULL), ours.suffix), '') AS suffix,
    nullif(coalesce(gender, ours.gender), '') AS gender
FROM (SELECT *, first_name <> '' OR last_name <> '' AS is_parsed FROM tidied)
