-- What the index's addresses are made from: a reference's choice, each EIN's past ones, and its
-- facilities'.
CREATE OR REPLACE TEMP VIEW match_address AS
SELECT
    ein, layer, source, variant_class AS address_class,
    street_raw, unit_raw, city_raw, state AS state_raw, zip5 AS zip_raw
FROM address
JOIN chosen_entity USING (ein)
ANTI JOIN (FROM name_guard WHERE guard_any) USING (name_id)
WHERE coalesce(is_chosen('sources', source), true)
    AND (is_chosen('addresses', variant_class) OR variant_class = 'historical')
UNION ALL
SELECT ein, layer, source, 'facility', street_raw, '', city_raw, state, zip5
FROM facility
JOIN chosen_entity USING (ein)
WHERE guard IS NULL AND state <> '';
