-- One row per row given: its fields as tidy text, and a number shared by rows that say the same.
WITH texts AS (
    SELECT
        row,
        nullif(trim(regexp_replace(
            replace(left(COLUMNS(* EXCLUDE (row))::VARCHAR, 300), chr(10), ', '), '[\s\x{A0}]+', ' ', 'g'
        )), '')
    FROM match_given
)

SELECT
    *,
    dense_rank() OVER (ORDER BY state, zip, name, dba, street, unit, city, ein, verdict) AS query
FROM texts
