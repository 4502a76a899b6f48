-- One row for each entity. An address is taken whole, from the row that gives the most of one.
WITH fullest AS (
    SELECT entity_id, name, dba, street, unit, city, state,
        -- A spreadsheet drops a ZIP code's leading zero.
        if(regexp_full_match(trim(zip), '\d\d\d\d(\d\d\d\d)?'), '0' || trim(zip), zip) AS zip
    FROM rows
    QUALIFY row_number() OVER (
        PARTITION BY entity_id
        ORDER BY name IS NULL, list_count([street, city, state, zip]) DESC, row
    ) = 1
),
gathered AS (
    SELECT
        entity_id,
        count(*) AS entity_size,
        max(entity_ein) AS entity_ein,
        {every_name} AS all_names,
        {every_file} AS source_files
        {others}
    FROM rows
    GROUP BY entity_id
)
SELECT entity_id, entity_size, entity_ein, fullest.* EXCLUDE (entity_id),
    gathered.* EXCLUDE (entity_id, entity_size, entity_ein)
FROM fullest
JOIN gathered USING (entity_id)
ORDER BY entity_id
