-- One row per return of tax year 2024. These filers are in none of the NCCS tables.
CREATE TABLE xml_return AS
WITH chosen AS (
    SELECT
        id, ein, name, anchor,
        id - first_of('small') AS number,
        CASE number % 20 WHEN 0 THEN '990' WHEN 1 THEN '990EZ' WHEN 2 THEN '990T' ELSE '990PF' END
            AS form,
        unnest(if(number % 50 = 3, [false, true], [false])) AS is_amended
    FROM org
    WHERE number BETWEEN 0 AND scaled(130000, 24) - 1
)
SELECT
    *,
    number % 50 = 3 AND NOT is_amended AS is_replaced,
    concat('2026', padded(below(id, 'object', 1000000), 6), is_amended::INTEGER, padded(id, 7)) AS object_id,
    cased(name, id) AS written,
    site_of(anchor, 0) AS site,
    irs_street(site, id) AS street,
    zip5(site, first_zip, n_zips) AS zip,
    upper(person(mix(id, 'trustee'))) AS trustee,
    sentence(id) AS mission
FROM chosen
JOIN town ON town_no = town_of(anchor, 0);

-- One row per grant. A foundation gives no EINs, and its software may take any name for a person's.
CREATE TABLE xml_line AS
WITH lines AS (
    SELECT
        object_id, id, form, is_replaced, 2024 AS year,
        unnest(range(1 + exponential(id, 'grants', 15))) AS line
    FROM xml_return
    WHERE form IN ('990', '990PF')
),
slots AS (SELECT *, mix(mix(id, line), 'xml') AS slot FROM lines),
mentions AS (
    SELECT
        *,
        CASE
            WHEN form = '990' THEN 'organization'
            WHEN chance(slot, 'kind', 0.005) THEN 'placeholder'
            WHEN chance(slot, 'kind', 0.06) THEN 'person'
            ELSE 'organization'
        END AS meant_kind,
        if(
            chance(slot, 'unlisted', 0.1),
            first_of('grantee') + below(slot, 'grantee', first_of('revoked') - first_of('grantee')),
            first_of('filer') + zipf(slot, 'grantee', first_of('member'), scaled(120, 3))
        ) AS meant,
        mix(id, meant) AS voice
    FROM slots
)
SELECT
    * REPLACE (
        if(meant_kind = 'organization', true_ein, NULL) AS true_ein,
        CASE meant_kind
            WHEN 'person' THEN cased(person(slot), id)
            WHEN 'placeholder' THEN 'SEE ATTACHED'
            ELSE name_1
        END AS name_1,
        if(meant_kind = 'organization', name_2, NULL) AS name_2
    ),
    if(meant_kind = 'organization' AND "ADDR_CNTR" IS NOT NULL, 'foreign', meant_kind) AS true_kind,
    if(true_kind = 'person', 'SCHOLARSHIP', favourite(id, 'purpose', 'purpose', 1)) AS purpose,
    CASE
        WHEN chance(id, 'no status', 0.2) THEN NULL
        WHEN true_kind = 'person' THEN 'I'
        ELSE any_of(id, 'status', ['PC', 'PC', 'PUBLIC CHARITY', '501(C)(3)'])
    END AS status,
    -- An amendment corrects the amounts.
    floor(500 * exp(6 * draw(slot, is_replaced) ** 3))::BIGINT AS amount
FROM written_down(mentions);
