-- What the index knows of each organization besides its names and addresses.
CREATE OR REPLACE TEMP VIEW match_entity AS
SELECT
    ein,
    layer,
    entity.affiliation_code,
    entity.subsection,
    entity.foundation_code,
    entity.ntee_code_raw AS ntee_code,
    greatest(coalesce(finances.revenue, finances.income), finances.assets // 10) AS dollars,
    n_filers
FROM entity
LEFT JOIN finances USING (ein)
LEFT JOIN index_mentions USING (ein)
WHERE is_chosen('layers', layer);
