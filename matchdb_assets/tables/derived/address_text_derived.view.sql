SELECT
    *,
    make_address_text_id(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw)
        AS address_text_id,
    getvariable('address_signature') AS normalize_signature
FROM stored.address_text_derived
