-- One row per row of address.
SELECT ein, address_id, source, variant_class, derived.*
FROM address
JOIN address_text_derived AS derived
    ON address.street_raw = derived.street_raw AND address.unit_raw = derived.unit_raw
    AND address.city_raw = derived.city_raw AND address.state = derived.state_raw
    AND address.zip5 = derived.zip_raw AND address.zip_plus4 = derived.zip_plus4_raw
