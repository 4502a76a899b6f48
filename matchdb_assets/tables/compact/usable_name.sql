-- The names that may be matched on. A reference may narrow them to some `sources`.
CREATE TEMP VIEW usable_name AS
SELECT name.*, derived.* EXCLUDE (ein, name_id, source, variant_class)
FROM name
JOIN name_derived AS derived USING (name_id, variant_class)
ANTI JOIN (FROM name_guard WHERE guard_any) USING (name_id)
WHERE variant_class <> 'in_care_of' AND name_key <> ''
    AND coalesce(list_contains(getvariable('sources')::VARCHAR[], name.source), true);
