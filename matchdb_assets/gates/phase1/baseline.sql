-- One row per EIN that is listed, unless it has no name. The file cannot say what is right for an
-- EIN that it lists in two ways, or with no text at all, so these are only noted.
CREATE TEMP TABLE unclear AS
WITH repeated AS (SELECT ein FROM listed GROUP BY ein HAVING count(*) > 1)

SELECT ein FROM (SELECT DISTINCT * FROM listed SEMI JOIN repeated USING (ein))
GROUP BY ein HAVING count(*) > 1
UNION
SELECT ein FROM listed WHERE concat(legal, dba, street, city, state, zip) = '';

CREATE TEMP VIEW clear AS
SELECT
    *, hash(legal, dba, street, city, state, zip, zip_plus4, affiliation_code, subsection) AS texts
FROM listed ANTI JOIN unclear USING (ein);

-- A row follows from its own texts, so it stands while the file gives those. A hash of the texts
-- is compared, and nothing that the store knows of the month is used.
CREATE TEMP TABLE unchanged AS
SELECT ein FROM last_baseline AS old
SEMI JOIN clear ON old.ein = clear.ein AND texts = hash(
    name, coalesce(old.dba, ''), old.street, old.city, old.state, old.zip, old.zip_plus4,
    old.affiliation_code, old.subsection
)
WHERE variant_class = 'legal';

CREATE TEMP TABLE organization AS SELECT DISTINCT * FROM clear ANTI JOIN unchanged USING (ein);

CREATE TEMP TABLE written_name AS
FROM (SELECT ein, legal, dba FROM organization)
UNPIVOT (name_raw FOR role IN (legal, dba))
WHERE name_raw <> '';

CREATE TEMP TABLE named AS FROM ({names}) WHERE name_key <> '' AND light_key(name_raw) <> '';

CREATE TEMP VIEW written_address AS
SELECT
    ein, street AS street_raw, '' AS unit_raw, city AS city_raw, state AS state_raw,
    zip AS zip_raw, zip_plus4 AS zip_plus4_raw, affiliation_code, subsection
FROM organization;

WITH located AS (
    SELECT *, street_key <> '' OR zip_raw <> '' OR state_raw <> '' AS has_address FROM ({addresses})
),

trade_name AS (SELECT ein, name_raw AS dba, name_key AS dba_key FROM named WHERE role = 'dba'),

-- A trade name has a row of its own only where there is no legal name to ride on.
own_row AS (
    FROM named
    WHERE role = 'legal' OR ein NOT IN (SELECT ein FROM named WHERE role = 'legal')
)

SELECT
    ein,
    name_raw AS name,
    if(role = 'legal', dba, NULL) AS dba,
    if(role = 'legal', dba_key, NULL) AS dba_key,
    NULL AS division,
    NULL AS division_key,
    street_raw AS street,
    unit_raw AS unit,
    city_raw AS city,
    state_raw AS state,
    zip_raw AS zip,
    zip_plus4_raw AS zip_plus4,
    true AS active,
    role AS variant_class,
    if(has_address, 'mailing', NULL) AS address_class,
    'bmf_active' AS layer,
    -- The reference leaves out an address that is only a city, or only marks.
    has_address OR concat(street_raw, city_raw, zip_plus4_raw) = '' AS is_compared,
    own_row.* EXCLUDE (ein),
    located.* EXCLUDE (ein)
FROM located
JOIN own_row USING (ein)
LEFT JOIN trade_name USING (ein)
UNION ALL BY NAME
FROM last_baseline SEMI JOIN unchanged USING (ein)
UNION ALL BY NAME
SELECT ein, false AS is_compared FROM unclear
