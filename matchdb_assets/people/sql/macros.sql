-- R writes a missing value as NA.
CREATE OR REPLACE MACRO present(x) AS CASE
    WHEN x = '' OR x = 'NA' THEN NULL
    WHEN starts_with(x, ' ') OR ends_with(x, ' ') THEN nullif(nullif(trim(x), ''), 'NA')
    ELSE x
END;

-- A part that the user parsed, in the parser's form. NA is a name where the full name has it.
CREATE OR REPLACE MACRO name_part(part, full_name) AS CASE
    WHEN part IS NULL THEN NULL
    WHEN part = 'NA' AND NOT regexp_matches(coalesce(full_name, ''), '(?i)\bNA\b') THEN ''
    ELSE canon(translate(latin_letters(part), '.''', ' '))
END;
