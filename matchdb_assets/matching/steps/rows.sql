-- One row per row given: its fields as tidy text, and a number shared by rows that say the same.
WITH texts AS (
    SELECT
        row,
        nullif(trim(regexp_replace(
            -- Web pages and workbooks leave their own spellings of &, a space and a line's end.
            left(COLUMNS(* EXCLUDE (row))::VARCHAR, 300).replace(chr(10), ', ').replace('&amp;', '&'),
            '(?:[\s\x{A0}]|&nbsp;|_x000D_)+', ' ', 'g'
        )), '')
    FROM match_given
)

SELECT
    *,
    dense_rank() OVER (ORDER BY state, zip, name, dba, street, unit, city, ein, verdict) AS query
FROM texts
