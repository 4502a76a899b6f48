-- One row per EIN, if Pub 78 is loaded: how its newest month treats the EIN, beside the verdict of
-- `standing`, which also weighs later files. There is no row for an `as_of` before that month.
WITH edition AS (
    SELECT max(vintage) AS pub78_month
    FROM stored.source_vintage
    WHERE tag = 'pub78'
    HAVING pub78_month <= coalesce(getvariable('as_of')::VARCHAR, '9999')
)

SELECT
    ein,
    is_deductible,
    CASE
        WHEN entity.deductibility_codes IS NOT NULL THEN 'listed'
        WHEN entity.active AND listed_parent_ein IS NOT NULL AND is_deductible IS NOT FALSE
            THEN 'parent_listed'
        ELSE 'not_listed'
    END AS status,
    entity.deductibility_codes,
    if(status = 'parent_listed', listed_parent_ein, NULL) AS parent_ein,
    pub78_month
FROM stored.entity
CROSS JOIN edition
LEFT JOIN main.standing USING (ein)
LEFT JOIN covered() USING (ein)
WHERE is_wanted(ein)
ORDER BY list_position(getvariable('eins'), ein)
