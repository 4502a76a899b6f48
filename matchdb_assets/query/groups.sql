-- Sets aside, as `grouped`, what a group exemption says of each wanted EIN that is listed.
CREATE TEMP TABLE membership AS
SELECT ein_b AS ein, ein_a AS parent_ein
FROM stored.group_relation
WHERE is_wanted(ein_b) AND evidence = 'bmf_group_exemption';

SET VARIABLE parents = (SELECT if_few(parent_ein) FROM membership);

CREATE TEMP TABLE grouped AS
-- Pub 78 leaves out most of those whom a parent's ruling covers.
WITH covered AS (
    SELECT membership.ein, min(parent_ein) AS listed_parent_ein
    FROM membership
    JOIN whole.entity ON parent_ein = entity.ein
    WHERE may_be_among('parents', entity.ein)
        AND list_contains(string_split(deductibility_codes, ','), 'GROUP')
    GROUP BY membership.ein
),

parent AS (
    SELECT membership.ein, min(parent_ein) AS parent_ein, arg_min(name, parent_ein) AS parent_name
    FROM membership
    LEFT JOIN (FROM whole.profile WHERE may_be_among('parents', ein)) AS profile
        ON parent_ein = profile.ein
    GROUP BY membership.ein
)

SELECT
    ein,
    listed_parent_ein,
    if(group_exemption_is_member, COLUMNS('^(group_exemption_number|parent_.*)$'), NULL) AS '\0'
FROM main.entity
LEFT JOIN covered USING (ein)
LEFT JOIN parent USING (ein)
WHERE is_wanted(ein) AND active AND (group_exemption_is_member OR listed_parent_ein IS NOT NULL);
