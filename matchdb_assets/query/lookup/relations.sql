-- One row per tie, seen from the wanted EIN. With `as_of`, the undated and those filed by then.
WITH tie AS MATERIALIZED (
    SELECT
        *, ein_a AS ein, ein_b AS related_ein, name_b AS written,
        if(relation = 'group_member', 'member', 'named') AS role
    FROM main.ein_relation
    WHERE is_wanted(ein_a)
    UNION ALL
    SELECT *, ein_b, ein_a, NULL, if(relation = 'group_member', 'parent', 'named_by')
    FROM main.ein_relation
    WHERE is_wanted(ein_b)
),

legal AS (
    SELECT
        ein AS related_ein,
        arg_min(name_raw, (source <> 'bmf', -last_year, name_raw)) AS legal_name
    FROM whole.name
    WHERE variant_class = 'legal' AND ein IN (SELECT related_ein FROM tie)
    GROUP BY ein
)

SELECT
    ein, role, related_ein, coalesce(legal_name, written) AS name,
    relation, evidence, source, n_obs, first_year, last_year
FROM tie
LEFT JOIN legal USING (related_ein)
WHERE is_by_then(first_year)
ORDER BY
    place_of(ein),
    list_position(['parent', 'named', 'named_by', 'member'], role),
    last_year DESC NULLS FIRST, name, related_ein, evidence
