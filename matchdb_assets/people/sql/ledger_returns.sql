-- Grain: one row per return of a year or a zip.
SELECT
    ein, object_id, getvariable('partition') AS part,
    -- A return belongs to the first version that held it, even if a line was corrected later.
    -- Zeros make v3_10 sort after v3_9.
    array_to_string([
        lpad(number, 8, '0')
        FOR number IN regexp_extract_all(arg_min(first_vintage, first_seq), '\d+')
    ], '.') AS edition,
    if(bool_and(closed_in IS NOT NULL), max(last_seq), NULL) AS withdrawn_after,
    bool_or(table_id IS NOT NULL AND closed_in IS NULL) AS has_line_numbers
FROM officer_filed
WHERE object_id IS NOT NULL
GROUP BY ein, object_id
