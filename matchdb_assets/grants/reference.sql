-- What a match index is built from: the BMF as it stood in the reference's month. A later month
-- closes spells and opens others, which leaves these rows alone.
CREATE TEMP TABLE seed AS
SELECT source, max(stated_last) AS seed_month
FROM registration
WHERE kind <> 'snapshot' AND closed_in IS NULL
GROUP BY source;

CREATE TEMP MACRO by_then(fact) AS TABLE
SELECT
    *,
    -- The last month, up to the reference's, in which the row stood. A seed's newest rows stand.
    least(getvariable('month'), CASE
        WHEN kind = 'snapshot' THEN last_vintage
        WHEN stated_last IS DISTINCT FROM seed_month THEN coalesce(stated_last, '')
    END) AS until
FROM query_table(fact)
LEFT JOIN seed USING (source)
WHERE if(kind = 'snapshot', first_vintage <= getvariable('month'), closed_in IS NULL);

CREATE TEMP TABLE listed AS
SELECT *, if(until = getvariable('month'), 'bmf_active', 'bmf_inactive') AS layer
FROM (
    SELECT ein, unnest(max(struct_pack(
        until, subsection, foundation_code, affiliation_code, ntee_code := ntee_code_raw
    )))
    FROM by_then('registration')
    GROUP BY ein
);

-- An organization that has left the BMF keeps its last values.
CREATE TEMP TABLE written AS
SELECT
    ein, listed.layer, role, name_raw, street_raw, city_raw, state_raw, zip_raw,
    obs.until >= listed.until AS is_current
FROM by_then('obs') AS obs
JOIN listed USING (ein)
WHERE role <> 'in_care_of';

CREATE TEMP VIEW match_entity AS
SELECT *, NULL::INTEGER AS n_filers
FROM listed
SEMI JOIN written USING (ein)
LEFT JOIN (
    SELECT ein, max(struct_pack(
        until, dollars := greatest(coalesce(revenue, income), assets // 10)
    )).dollars AS dollars
    FROM by_then('latest_return')
    GROUP BY ein
) USING (ein);

CREATE TEMP VIEW match_name AS
SELECT
    *, 'bmf' AS source, if(is_current, role, 'former') AS variant_class,
    NULL::INTEGER AS n_corroborators
FROM written
WHERE name_raw <> '';

CREATE TEMP VIEW match_address AS
SELECT *, 'bmf' AS source, '' AS unit_raw, if(is_current, 'mailing', 'historical') AS address_class
FROM written
WHERE concat(street_raw, city_raw, state_raw, zip_raw) <> '';
