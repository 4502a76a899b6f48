-- What the index's names are made from: each EIN's own, past ones too, a choice of others', its
-- facilities and its websites.
CREATE OR REPLACE TEMP VIEW match_name AS
FROM name
JOIN (SELECT ein, layer FROM chosen_entity) USING (ein)
WHERE coalesce(is_chosen('sources', source), true) AND CASE variant_class
    WHEN 'observed' THEN name_id IN (SELECT unnest(name_ids) FROM index_mentions)
    ELSE is_chosen('names', role)
END
UNION ALL BY NAME
SELECT
    ein, layer, source, name_raw,
    'facility' AS role, role AS variant_class, state AS facility_state, zip5 AS facility_zip
FROM facility
JOIN chosen_entity USING (ein)
WHERE guard IS NULL
UNION ALL BY NAME
SELECT ein, layer, 'website' AS source, site_key AS name_raw, source AS role, role AS variant_class
FROM index_sites
JOIN chosen_entity USING (ein);
