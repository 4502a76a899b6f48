-- What the e-file tables of every year share.

-- One row per tax year: national rows in version v3_1.
CREATE TABLE national_rows AS
FROM (
    VALUES
        (2009, 48781, 83445, 92013),
        (2010, 186351, 228950, 231011),
        (2011, 241552, 273265, 272433),
        (2012, 273438, 306677, 305507),
        (2013, 303230, 344652, 329136),
        (2014, 335036, 412294, 359046),
        (2015, 358413, 450252, 386810),
        (2016, 374387, 514898, 409181),
        (2017, 400757, 559142, 436267),
        (2018, 420826, 615253, 531319),
        (2019, 436317, 699433, 533074),
        (2020, 490208, 909188, 544357),
        (2021, 539218, 899654, 537258),
        (2022, 555771, 929785, 547900),
        (2023, 568214, 979773, 539842),
        (2024, 568736, 1087500, 536558),
        (2025, 206601, 133615, 27304)
) AS published (year, headers, grants, relations);

-- For tables of which only the total is known: its share of Schedule R Part II's 6.6 million.
CREATE MACRO in_step(relations, national_total) AS relations / 6619016 * national_total;

CREATE MACRO makes_grants(id) AS id % 8 = 0;
CREATE MACRO files_for_group(id) AS id < first_of('filer') AND id % 11 = 0;

-- One row per organization that may e-file. Those of least reluctance began first.
CREATE TABLE filer AS
SELECT
    *,
    CASE cohort
        WHEN 'central' THEN -1
        WHEN 'filer' THEN id / first_of('lapsed filer')
        WHEN 'lapsed filer' THEN 0.6 * draw(id, 'reluctance')
        ELSE draw(id, 'reluctance')
    END AS reluctance,
    id % 8 < 2 OR cohort = 'central' OR chance(id, 'long form', 0.48) AS files_long_form,
    renamed_in(id) AS renamed_in,
    CASE WHEN renamed_in(id) IS NOT NULL THEN former_name(id) END AS former_name,
    domain(id, name, head, central) AS domain
FROM org
WHERE id < first_of('member');

-- One row per member of a group, numbered from 0 within it.
CREATE TABLE member AS
SELECT
    id,
    central,
    row_number() OVER (PARTITION BY central ORDER BY id) - 1 AS member_no,
    count(*) OVER (PARTITION BY central) AS n_members
FROM org
WHERE central <> id;

-- Deals a year's rows out to its returns by weight: one row per line of a return. Shares are fixed
-- by the returns of v3_1 and dealt in order of arrival, so later versions keep earlier lines.
CREATE MACRO dealt(weighted) AS TABLE
WITH running AS (
    SELECT
        *,
        sum(weight) OVER (PARTITION BY year ORDER BY arrival, is_amended ROWS UNBOUNDED PRECEDING) AS upto,
        n_rows / sum(weight) FILTER (is_in_first_edition) OVER (PARTITION BY year) AS rate
    FROM query_table(weighted)
    WHERE weight > 0
)
SELECT
    * EXCLUDE (weight, upto, rate, n_rows),
    unnest(range((round(upto * rate) - round((upto - weight) * rate))::BIGINT)) AS line
FROM running
WHERE NOT is_withdrawn;

-- How a third party writes down the organization `meant`. `voice` fixes its habits.
CREATE MACRO written_down(mentions) AS TABLE
WITH recalled AS (
    SELECT
        mention.*,
        org.ein AS true_ein,
        org.anchor,
        org.is_abroad,
        -- Address books run a year or two behind.
        home_at(month_no(mention.year - below(voice, 'lag', 3), 12), org.last_month, org.stay, org.n_homes) AS home,
        CASE
            WHEN mention.year < renamed_in(meant) THEN former_name(meant)
            WHEN org.dba IS NOT NULL AND chance(voice, 'by dba', 0.25) THEN org.dba
            ELSE org.name
        END AS known_as
    FROM query_table(mentions) AS mention
    JOIN org ON org.id = meant
),
spelled AS (
    SELECT
        *,
        site_of(anchor, home) AS site,
        respelled(known_as, voice, 0.28) AS spelling,
        cased(spelling, id) AS name,
        below(voice, 'in full', 2) AS in_full,
        if(chance(id, 'narrow', 0.3), 35, 75) AS width,
        chance(voice, 'unit apart', 0.3) AS has_line_2,
        NOT chance(voice, 'no address', 0.015) AS has_address
    FROM recalled
    JOIN town ON town_no = town_of(anchor, home)
)
SELECT
    spelled.*,
    line_1(name, width) AS name_1,
    line_2(name, width) AS name_2,
    CASE WHEN has_address THEN cased(
        concat_ws(' ', street(site, in_full), CASE WHEN NOT has_line_2 THEN unit(site, meant, in_full) END), id
    ) END AS "ADDR_L1",
    CASE WHEN has_address AND has_line_2 THEN upper(unit(site, meant, in_full)) END AS "ADDR_L2",
    CASE WHEN has_address THEN cased(city, id) END AS "ADDR_CITY",
    CASE WHEN has_address THEN if(is_abroad, 'ONTARIO', state) END AS "ADDR_STATE",
    CASE
        WHEN NOT has_address THEN NULL
        WHEN is_abroad THEN postcode(site)
        ELSE concat(zip5(site, first_zip, n_zips), CASE WHEN chance(voice, 'zip9', 0.15) THEN zip4(site) END)
    END AS "ADDR_ZIP",
    CASE WHEN has_address AND is_abroad THEN 'CA' END AS "ADDR_CNTR"
FROM spelled;
