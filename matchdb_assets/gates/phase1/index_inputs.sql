-- What a match index is built from, taken from the baseline.
CREATE TEMP TABLE indexed AS
FROM phase1_baseline SEMI JOIN rival USING (ein);

CREATE TEMP VIEW match_entity AS
SELECT
    ein, layer, affiliation_code, subsection, NULL::VARCHAR AS foundation_code,
    NULL::VARCHAR AS ntee_code, NULL::BIGINT AS dollars, NULL::INTEGER AS n_filers
FROM indexed;

CREATE TEMP VIEW written_name AS
SELECT ein, layer, name AS name_raw, variant_class FROM indexed
UNION ALL
SELECT ein, layer, dba, 'dba' FROM indexed WHERE dba IS NOT NULL;

CREATE TEMP VIEW match_name AS
SELECT *, 'bmf' AS source, variant_class AS role, NULL::INTEGER AS n_corroborators FROM written_name;

CREATE TEMP VIEW match_address AS
SELECT
    ein, layer, address_class, 'bmf' AS source,
    street AS street_raw, unit AS unit_raw, city AS city_raw, state AS state_raw, zip5 AS zip_raw
FROM indexed WHERE address_class IS NOT NULL;
