-- One row per name and address of an EIN. It is numbered while narrow, and widened last.
CREATE TEMP TABLE numbered AS
SELECT
    *,
    row_number() OVER (
        PARTITION BY ein ORDER BY variant_class, class_rank, street_key, zip_raw, address_id
    ) AS position
FROM pair;

WITH any_address AS (
    SELECT
        address_id, street_raw, unit_raw, city_raw, state, zip_plus4,
        derived.* EXCLUDE (ein, address_id, source, variant_class)
    FROM (FROM address WHERE is_chosen('addresses', variant_class))
    JOIN (FROM address_derived WHERE is_chosen('addresses', variant_class)) AS derived
        USING (address_id)
    UNION ALL BY NAME
    SELECT
        * EXCLUDE (state_raw, zip_raw, zip_plus4_raw),
        -1 AS address_id, '' AS city_raw, '' AS state, '' AS zip_plus4
    FROM blank_address
)

SELECT
    numbered.ein,
    position,
    audience,
    name_raw AS name,
    coalesce(dba, '') AS dba,
    '' AS division,
    street_raw AS street,
    unit_raw AS unit,
    city_raw AS city,
    coalesce(county, '') AS county,
    active,
    numbered.variant_class,
    address_class,
    layer,
    coalesce(dba_key, '') AS dba_key,
    '' AS division_key,
    name.* EXCLUDE (ein, variant_class),
    address.*
FROM numbered
JOIN chosen_entity USING (ein)
LEFT JOIN dba_column ON numbered.ein = dba_column.ein AND numbered.variant_class = 'legal'
LEFT JOIN (SELECT address_id, county FROM geocode WHERE county IS NOT NULL) AS located
    ON numbered.address_id = located.address_id
LEFT JOIN (FROM name_derived WHERE variant_class <> 'in_care_of') AS name
    ON numbered.name_id = name.name_id
LEFT JOIN any_address AS address ON coalesce(numbered.address_id, -1) = address.address_id
