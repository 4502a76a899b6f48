-- One row per EIN to index: those that anyone has placed in the areas, the queries' own, and a few
-- namesakes of each query from anywhere.
CREATE TEMP TABLE nearby AS
SELECT ein FROM address WHERE left(zip5, 3) IN (FROM area)
UNION
SELECT true_ein FROM queries
UNION
SELECT unnest(arg_min(ein, md5(ein), getvariable('n_namesakes')))
FROM (SELECT DISTINCT ein, name_key FROM name_derived SEMI JOIN asked_key USING (name_key))
GROUP BY name_key;

CREATE TEMP TABLE mentioned AS
FROM nearby SEMI JOIN (
    SELECT ein FROM name WHERE variant_class = 'observed'
    UNION ALL
    SELECT ein FROM address WHERE variant_class = 'observed'
) USING (ein);

CREATE TEMP VIEW unmentioned AS SELECT ein_number(ein) AS ein FROM (FROM nearby EXCEPT FROM mentioned);
