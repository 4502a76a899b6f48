-- What a match index is built from.
CREATE TEMP VIEW match_entity AS
SELECT
    ein, layer, affiliation_code, subsection, foundation_code, ntee_code_raw AS ntee_code, dollars,
    NULL::INTEGER AS n_filers
FROM grant_reference;

CREATE TEMP VIEW match_name AS
SELECT
    *, 'bmf' AS source, if(is_current, role, 'former') AS variant_class,
    NULL::INTEGER AS n_corroborators
FROM (SELECT ein, layer, unnest(names, recursive := true) FROM grant_reference);

CREATE TEMP VIEW match_address AS
SELECT *, 'bmf' AS source, '' AS unit_raw, if(is_current, 'mailing', 'historical') AS address_class
FROM (SELECT ein, layer, unnest(addresses, recursive := true) FROM grant_reference);
