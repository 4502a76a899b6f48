-- R writes a missing value as NA.
CREATE OR REPLACE TEMP MACRO present(x) AS CASE
    WHEN x = '' OR x = 'NA' THEN NULL
    WHEN starts_with(x, ' ') OR ends_with(x, ' ') THEN nullif(nullif(trim(x), ''), 'NA')
    ELSE x
END;

CREATE OR REPLACE TEMP MACRO instant_of(x) AS coalesce(
    TRY_CAST(x AS TIMESTAMPTZ)::TIMESTAMP,
    try_strptime(x, ['%m/%d/%Y %H:%M', '%m/%d/%Y %H:%M:%S', '%m/%d/%Y'])
);
