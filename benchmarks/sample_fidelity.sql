-- The generated files, seen as the national figures were counted: from the ledger's sources, with
-- the unified BMF but neither monthly one.

CREATE MACRO joined(line_1, line_2) AS nullif(trim(concat_ws(' ', line_1, line_2)), '');
CREATE MACRO located(street, unit, city, state, zip) AS
    concat(street, '|', unit, '|', city, '|', state, '|', replace(zip, '-', ''));

CREATE MACRO mentions(source) AS TABLE
WITH renamed AS (
    SELECT ORG_EIN AS filer, COLUMNS('^(?:SI_02_GRANT_US_ORG|SR_02_RLTD_ORG|F9_00_AFFIL)_(.*)') AS '\1'
    FROM query_table(source)
)
SELECT filer, EIN AS ein, joined(NAME_L1, NAME_L2) AS name,
    located(ADDR_L1, ADDR_L2, ADDR_CITY, ADDR_STATE, ADDR_ZIP) AS address
FROM renamed
WHERE EIN IS NOT NULL;

CREATE VIEW grantee AS FROM mentions(schedi);
CREATE VIEW relative AS FROM mentions(efile_related);
CREATE VIEW affiliate AS FROM mentions(efile_affiliate_listing);
CREATE VIEW mention AS FROM grantee UNION ALL FROM relative UNION ALL FROM affiliate;

CREATE VIEW filing AS
SELECT
    ORG_EIN AS ein,
    joined(ORG_NAME_L1, ORG_NAME_L2) AS name,
    joined(F9_00_ORG_NAME_DBA_L1, F9_00_ORG_NAME_DBA_L2) AS dba,
    nullif(F9_00_ORG_ADDR_IN_CARE_OF, '') AS care_of,
    located(F9_00_ORG_ADDR_L1, '', F9_00_ORG_ADDR_CITY, F9_00_ORG_ADDR_STATE, F9_00_ORG_ADDR_ZIP) AS address
FROM efile_header;

CREATE VIEW name_text AS
SELECT unnest([org_name_raw, dba_name_raw, in_care_of_name_raw]) AS name FROM bmf_unified
UNION ALL SELECT unnest([name, dba, care_of]) FROM filing
UNION ALL SELECT name FROM mention
UNION ALL SELECT joined(cells[5], cells[6]) FROM f1023ez
UNION ALL SELECT unnest([column02, column23, column24, column25]) FROM e_postcard
UNION ALL SELECT unnest([column01, column02]) FROM revocations;

CREATE VIEW address_text AS
SELECT located(org_addr_street_raw, '', org_addr_city_raw, org_addr_state, org_addr_zip5 || org_addr_zip4) AS address
FROM bmf_unified
UNION ALL SELECT located(street, '', city, state, zip5) FROM address_crosswalk
UNION ALL SELECT address FROM filing
UNION ALL SELECT address FROM mention
UNION ALL SELECT located(cells[7], '', cells[8], cells[9], cells[10] || cells[11]) FROM f1023ez
UNION ALL SELECT located(column16, column17, column18, column20, column21) FROM e_postcard
UNION ALL SELECT located(column03, '', column04, column05, column06) FROM revocations;

-- Every name is an observation, and so is an address that a source gives apart from its names.
CREATE VIEW observations AS
SELECT (SELECT count(name) FROM name_text) + (SELECT count(*) FROM bmf_unified)
    + (SELECT count(*) FROM e_postcard) + (SELECT count(*) FROM address_crosswalk) AS n;

CREATE TABLE layer AS
WITH seen (ein, rank, layer) AS (
    SELECT ein_raw, 1, if(last_vintage_ym = '2026-09', 'bmf_active', 'bmf_inactive') FROM bmf_unified
    UNION ALL SELECT lpad(cells[1], 9, '0'), 2, 'approved_only' FROM f1023ez
    UNION ALL SELECT ein, 3, 'filer_only' FROM filing
    UNION ALL SELECT ein, 3, 'filer_only' FROM mention
    UNION ALL SELECT column00, 4, 'postcard_only' FROM e_postcard
    UNION ALL SELECT column00, 5, 'revoked_only' FROM revocations
)
SELECT ein, arg_min(layer, rank) AS layer FROM seen GROUP BY ein;

CREATE VIEW group_size AS
SELECT count(*) AS n FROM bmf_unified WHERE group_exemption_number <> '0000' GROUP BY group_exemption_number;

-- A brand is a word of which one name makes at least half the uses.
CREATE VIEW brand_size AS
WITH named AS (SELECT org_name_raw AS name, count(*) AS n FROM bmf_unified GROUP BY name)
SELECT sum(named.n) AS n
FROM named, unnest(list_distinct(string_split(name, ' '))) AS words (word)
WHERE length(word) >= 4
GROUP BY word
HAVING 2 * max(named.n) >= sum(named.n);
