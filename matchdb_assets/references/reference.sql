-- One row per name and address of an EIN.
WITH numbered AS (
    SELECT
        row_number() OVER (ORDER BY ein, variant_class, class_rank, street_key, zip_raw, address_id)
            AS ".id",
        ein, name_id, variant_class, coalesce(address_id, -1) AS address_id, address_class
    FROM pair
),

any_address AS (
    FROM usable_address WHERE is_chosen('addresses', variant_class)
    UNION ALL BY NAME
    SELECT *, -1 AS address_id, '' AS city_raw, '' AS state, '' AS zip_plus4 FROM blank_address
)

SELECT
    ".id",
    numbered.ein AS ".ein",
    name.name_raw AS name,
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
    address.* EXCLUDE (ein, variant_class)
FROM numbered
JOIN chosen_entity USING (ein)
JOIN usable_name AS name USING (name_id)
JOIN any_address AS address ON numbered.address_id = address.address_id
LEFT JOIN (SELECT address_id, county FROM geocode WHERE county IS NOT NULL) AS located
    ON numbered.address_id = located.address_id
LEFT JOIN dba_column ON numbered.ein = dba_column.ein AND numbered.variant_class = 'legal'
