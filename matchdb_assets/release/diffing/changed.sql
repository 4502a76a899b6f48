-- One row per organization and kind of change: change, ein, name, was, now.
CREATE TEMP TABLE listing AS
SELECT
    CASE
        WHEN old.ein IS NULL OR (new.active AND NOT old.active) THEN 'added'
        ELSE 'gone'
    END AS change,
    ein
FROM old_entity AS old
FULL JOIN new_entity AS new USING (ein)
WHERE old.active IS DISTINCT FROM new.active;

CREATE TEMP TABLE weighed AS
SELECT ein, old, new
FROM (SELECT ein, exempt_status, org_type, is_deductible FROM old_standing) AS old
FULL JOIN (SELECT ein, exempt_status, org_type, is_deductible FROM new_standing) AS new USING (ein)
WHERE old.exempt_status IS DISTINCT FROM new.exempt_status
    OR old.org_type IS DISTINCT FROM new.org_type
    OR old.is_deductible IS DISTINCT FROM new.is_deductible;

CREATE TEMP TABLE changed AS
WITH of_status AS (
    SELECT change, ein, old.exempt_status AS was, new.exempt_status AS now
    FROM listing LEFT JOIN weighed USING (ein)
    UNION ALL
    SELECT
        if(new.exempt_status = 'revoked', 'revoked', 'reinstated'),
        ein, old.exempt_status, new.exempt_status
    FROM weighed
    WHERE old.ein IS NOT NULL AND new.exempt_status IS DISTINCT FROM old.exempt_status AND (
        new.exempt_status = 'revoked'
        OR (old.exempt_status = 'revoked' AND new.exempt_status IN ('exempt', 'recognized again'))
    )
),

-- What was unknown and is now known has not changed.
of_terms AS (
    SELECT 'changed type' AS change, ein, old.org_type AS was, new.org_type AS now
    FROM weighed
    WHERE was <> now
    UNION ALL
    SELECT
        'changed deductibility', ein,
        deductibility_in_words(old.is_deductible), deductibility_in_words(new.is_deductible)
    FROM weighed
    WHERE old.is_deductible <> new.is_deductible
        AND 'revoked' NOT IN (old.exempt_status, new.exempt_status)
),

of_text AS (
    SELECT 'renamed' AS change, ein, source, was.text AS was, now.text AS now
    FROM (SELECT ein, source, value AS was FROM name_keyed WHERE side = 'old')
    JOIN (SELECT ein, source, value AS now FROM name_keyed WHERE side = 'new') USING (ein, source)
    WHERE is_new_name(was, now)
    UNION ALL
    SELECT 'moved', ein, source, was.text, now.text
    FROM (SELECT ein, source, value AS was FROM address_keyed WHERE side = 'old')
    JOIN (SELECT ein, source, value AS now FROM address_keyed WHERE side = 'new') USING (ein, source)
    WHERE is_move(was, now)
),

found AS MATERIALIZED (
    FROM of_status
    UNION ALL FROM of_terms
    UNION ALL
    SELECT change, ein, unnest(arg_min({'was': was, 'now': now}, (source <> 'bmf', source, was, now)))
    FROM of_text
    ANTI JOIN listing USING (ein)
    GROUP BY change, ein
),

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
