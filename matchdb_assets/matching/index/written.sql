-- One row per row of match_name, with the text that gives its words. Only a facility has a place,
-- and an index of the BMF alone is given no columns for one.
SELECT
    *,
    if(variant_class = 'website', split_part(name_raw, '.', 1), name_raw) AS text,
    CASE WHEN facility_state <> '' THEN match_place(facility_state, nullif(facility_zip, '')) END
        AS place
FROM (
    FROM match_name
    UNION ALL BY NAME
    SELECT NULL::VARCHAR AS facility_state, NULL::VARCHAR AS facility_zip WHERE false
)
