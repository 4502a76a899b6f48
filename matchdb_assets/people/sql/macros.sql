-- R writes a missing value as NA.
CREATE OR REPLACE TEMP MACRO present(x) AS CASE
    WHEN x = '' OR x = 'NA' THEN NULL
    WHEN starts_with(x, ' ') OR ends_with(x, ' ') THEN nullif(nullif(trim(x), ''), 'NA')
    ELSE x
END;
