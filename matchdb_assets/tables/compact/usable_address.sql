-- The addresses that may be matched on. A reference may narrow them to some `sources`.
CREATE TEMP VIEW usable_address AS
SELECT
    address.* RENAME (zip5 AS zip_raw),
    derived.* EXCLUDE (ein, address_id, source, variant_class)
FROM address
JOIN address_derived AS derived USING (address_id, variant_class)
-- An address written with a guarded name is some other organization's too.
ANTI JOIN (FROM name_guard WHERE guard_any) USING (name_id)
WHERE coalesce(list_contains(getvariable('sources')::VARCHAR[], address.source), true);
