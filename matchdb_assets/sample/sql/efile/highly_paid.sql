-- One row per highly paid employee on a Form 990-EZ.
WITH weighted AS (
    SELECT tax_return.*, scaled(in_step(relations, 6763), 1) AS n_rows, 1 AS weight
    FROM tax_return
    JOIN filer USING (id)
    WHERE NOT files_long_form
)
SELECT
    object_id,
    line,
    upper(person(mix(id, line))) AS "NAME_PERS_HCE",
    'PROGRAM DIRECTOR' AS "TITLE_HCE",
    (100000 + below(id, year, 40000))::VARCHAR AS "COMP_ORG_HCE"
FROM dealt(weighted)
