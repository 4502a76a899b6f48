-- One row per EIN, if Pub 78 is loaded: may a donor deduct a gift? Only its newest month is kept,
-- so there is no row for an `as_of` before that.
WITH edition AS (
    SELECT max(vintage) AS pub78_month
    FROM stored.source_vintage
    WHERE tag = 'pub78'
    HAVING pub78_month <= coalesce(getvariable('as_of')::VARCHAR, '9999')
),

-- Pub 78 leaves out most of those whom a parent's ruling covers.
covered AS (
    SELECT ein_b AS ein, min(ein_a) AS covered_by
    FROM stored.group_relation
    JOIN whole.entity ON ein_a = entity.ein
    WHERE is_wanted(ein_b) AND evidence = 'bmf_group_exemption'
        AND list_contains(string_split(deductibility_codes, ','), 'GROUP')
    GROUP BY ein_b
)

SELECT
    ein,
    CASE
        WHEN deductibility_codes IS NOT NULL THEN 'listed'
        WHEN active AND covered_by IS NOT NULL THEN 'parent_listed'
        ELSE 'not_listed'
    END AS status,
    deductibility_codes,
    if(status = 'parent_listed', covered_by, NULL) AS parent_ein,
    pub78_month
FROM stored.entity
CROSS JOIN edition
LEFT JOIN covered USING (ein)
WHERE is_wanted(ein)
ORDER BY list_position(getvariable('eins'), ein)
