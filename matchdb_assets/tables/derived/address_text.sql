-- One row per distinct address, retracted ones included.
SELECT DISTINCT street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw
FROM obs
WHERE concat(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw) <> ''
