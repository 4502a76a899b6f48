-- One row per EIN. A later month closes spells and opens others, which leaves these rows alone.
CREATE TEMP MACRO by_then(fact) AS TABLE
SELECT
    *,
    -- The last month, up to the reference's, in which the row stood. A seed's newest rows stand.
    least(getvariable('month'), CASE
        WHEN kind = 'snapshot' THEN last_vintage
        WHEN stated_last IS DISTINCT FROM seed_month THEN coalesce(stated_last, '')
    END) AS until
FROM query_table(fact)
LEFT JOIN horizon USING (source)
WHERE if(kind = 'snapshot', first_vintage <= getvariable('month'), closed_in IS NULL);

WITH listed AS (
    SELECT ein, unnest(max(struct_pack(
        until, subsection, foundation_code, affiliation_code, ntee_code_raw
    )))
    FROM by_then('registration')
    GROUP BY ein
),

sized AS (
    SELECT ein, unnest(max(struct_pack(
        sized_until := until, dollars := greatest(coalesce(revenue, income), assets // 10)
    )))
    FROM by_then('latest_return')
    GROUP BY ein
),

-- An organization that has left the BMF keeps its last values.
written AS MATERIALIZED (
    SELECT
        ein, role, name_raw, street_raw, city_raw, state_raw, zip_raw,
        max(obs.until) >= any_value(listed.until) AS is_current
    FROM by_then('obs') AS obs
    JOIN listed USING (ein)
    WHERE role <> 'in_care_of'
    GROUP BY ALL
),

gathered AS (
    SELECT
        ein,
        list_sort(list(struct_pack(name_raw, role, is_current)) FILTER (name_raw <> '')) AS names,
        list_sort(list(
            struct_pack(street_raw, city_raw, state_raw, zip_raw, is_current)
        ) FILTER (concat(street_raw, city_raw, state_raw, zip_raw) <> '')) AS addresses
    FROM written
    GROUP BY ein
)

SELECT *, if(until = getvariable('month'), 'bmf_active', 'bmf_inactive') AS layer
FROM listed
JOIN gathered USING (ein)
LEFT JOIN sized USING (ein)
