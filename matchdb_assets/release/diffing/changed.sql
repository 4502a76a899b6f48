-- One row per organization and kind of change: change, ein, name, was, now.
CREATE TEMP TABLE listing AS
SELECT
    CASE
        WHEN old.ein IS NULL OR (new.active AND NOT old.active) THEN 'added'
        ELSE 'gone'
    END AS change,
    ein, old.layer AS was, new.layer AS now
FROM old_entity AS old
FULL JOIN new_entity AS new USING (ein)
WHERE old.active IS DISTINCT FROM new.active;

CREATE TEMP MACRO legal_names(names) AS TABLE
SELECT ein, source, name_id AS id, name_raw AS text
FROM query_table(names) WHERE variant_class = 'legal';

CREATE TEMP MACRO mailing_addresses(addresses) AS TABLE
SELECT
    ein, source, address_id AS id,
    concat_ws(
        ', ', nullif(street_raw, ''), nullif(city_raw, ''), nullif(trim(state || ' ' || zip5), '')
    ) AS text
FROM query_table(addresses) WHERE variant_class = 'mailing';

CREATE TEMP TABLE changed AS
WITH old AS NOT MATERIALIZED (
    SELECT *, 'renamed' AS change FROM legal_names(old_name)
    UNION ALL SELECT *, 'moved' FROM mailing_addresses(old_address)
),

new AS NOT MATERIALIZED (
    SELECT *, 'renamed' AS change FROM legal_names(new_name)
    UNION ALL SELECT *, 'moved' FROM mailing_addresses(new_address)
),

-- A source must have replaced its own value: one that is newly enabled renames nobody.
replaced AS (
    SELECT change, ein, unnest(arg_min(
        {'was': ended.text, 'now': begun.text}, (source <> 'bmf', source, ended.text, begun.text)
    ))
    FROM (FROM old ANTI JOIN new USING (id)) AS ended
    JOIN (FROM new ANTI JOIN old USING (id)) AS begun USING (change, ein, source)
    ANTI JOIN listing USING (ein)
    GROUP BY change, ein
),

found AS MATERIALIZED (FROM listing UNION ALL FROM replaced),

named AS (
    SELECT
        ein,
        arg_min(name_raw, (is_old, variant_class <> 'legal', source <> 'bmf', name_raw)) AS name
    FROM (
        SELECT *, false AS is_old FROM (FROM new_name UNION ALL FROM same_name)
        UNION ALL SELECT *, true FROM old_name
    )
    SEMI JOIN found USING (ein)
    WHERE variant_class <> 'in_care_of'
    GROUP BY ein
)

SELECT change, ein, name, was, now FROM found LEFT JOIN named USING (ein);
