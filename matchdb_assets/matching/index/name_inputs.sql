-- What the index's names are made from: each EIN's own, past ones too, and a choice of others'.
CREATE OR REPLACE TEMP VIEW match_name AS
FROM name
JOIN (SELECT ein, layer FROM chosen_entity) USING (ein)
WHERE coalesce(is_chosen('sources', source), true) AND CASE variant_class
    WHEN 'observed' THEN name_id IN (SELECT unnest(name_ids) FROM index_mentions)
    ELSE is_chosen('names', role)
END;
