-- One row per return in the zips so far. These filers are in none of the NCCS tables.
-- The first zip has tax year 2024. Each later one has half of the returns of 2025 that are still due.
CREATE TABLE xml_return AS
WITH chosen AS (
    SELECT
        id, ein, name, anchor,
        id - first_of('small') AS number,
        CASE number % 20 WHEN 0 THEN '990' WHEN 1 THEN '990EZ' WHEN 2 THEN '990T' ELSE '990PF' END
            AS form,
        2 + exponential(id, 'later zip', 1 / ln(2)) AS later_zip,
        CASE WHEN number % 50 = 3 THEN 1 WHEN number % 25 = 5 THEN later_zip END AS amended_in,
        unnest([0, 1, 2]) AS filing  -- the return of 2024, its amendment, and the return of 2025
    FROM org
    WHERE number BETWEEN 0 AND scaled(130000, 24) - 1
),
sent AS (
    SELECT *, CASE filing WHEN 0 THEN 1 WHEN 1 THEN amended_in ELSE later_zip END AS zip_no
    FROM chosen
    WHERE zip_no <= getvariable('edition')
)
SELECT
    *,
    2024 + filing // 2 AS year,
    filing = 1 AS is_amended,
    filing = 0 AND (amended_in <= getvariable('edition')) IS TRUE AS is_replaced,
    -- The IRS repeats some returns in later zips.
    zip_no = getvariable('edition') OR (filing = 0 AND number % 100 = 4) AS is_in_newest_zip,
    concat('2026', padded(below(id, 'object', 1000000), 6), filing, padded(id, 7)) AS object_id,
    cased(name, id) AS written,
    site_of(anchor, 0) AS site,
    irs_street(site, id) AS street,
    zip5(site, first_zip, n_zips) AS zip,
    upper(person(mix(id, 'trustee'))) AS trustee,
    sentence(id) AS mission
FROM sent
JOIN town ON town_no = town_of(anchor, 0);

-- One row per grant. A foundation gives no EINs, and its software may take any name for a person's.
CREATE TABLE xml_line AS
WITH lines AS (
    SELECT
        object_id, id, form, year, is_replaced, is_in_newest_zip,
        -- An amendment corrects the amounts, so one of the two returns has others.
        filing = CASE WHEN amended_in = 1 THEN 0 ELSE 1 END AS has_other_amounts,
        unnest(range(1 + exponential(id, 'grants', 15))) AS line
    FROM xml_return
    WHERE form IN ('990', '990PF')
),
-- Half of a year's grants are paid again in the next.
slots AS (
    SELECT *, mix(mix(id, if(year = 2024 OR line % 2 = 0, line, -line)), 'xml') AS slot FROM lines
),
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
    floor(500 * exp(6 * draw(slot, has_other_amounts) ** 3))::BIGINT AS amount
FROM written_down(mentions);
