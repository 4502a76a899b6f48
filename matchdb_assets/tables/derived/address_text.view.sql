SELECT
    *,
    make_address_text_id(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw)
        AS address_text_id,
    state_raw AS state, zip_raw AS zip5, zip_plus4_raw AS zip_plus4
FROM (
    SELECT DISTINCT street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw
    FROM ledger.obs
)
WHERE concat(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw) <> ''
