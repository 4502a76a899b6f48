-- One row per return.
WITH housed AS (
    SELECT
        return_key.*,
        filer.* EXCLUDE (id, town_no),
        home_at(month_no(year + 1, 6), last_month, stay, n_homes) AS home,
        site_of(anchor, home) AS site,
        below(preparer, 'in full', 2) AS in_full,
        chance(preparer, 'unit apart', 0.2) AS has_line_2,
        -- Software writes a ticked box, and a blank, each in several ways.
        any_of(preparer, 'tick', ['X', 'X', '1', 'true']) AS tick,
        CASE WHEN chance(preparer, 'blank', 0.3) THEN '' END AS blank
    FROM return_key
    JOIN filer USING (id)
)
SELECT
    object_id,
    upper(left(replace(legal, ' ', ''), 4)) AS "NAME_ORG_CTRL",
    (year + 2) || '-02-10 21:41:12Z' AS "BUILD_TIME_STAMP",
    "RETURN_TIME_STAMP",
    "RETURN_TYPE",
    "TAX_YEAR",
    "TAX_PERIOD_BEGIN_DATE",
    "TAX_PERIOD_END_DATE",
    "ORG_EIN",
    if("RETURN_AMENDED_X" = 'true', tick, blank) AS "RETURN_AMENDED_X",
    if(year = born // 12, tick, blank) AS "RETURN_INITIAL_X",
    if(layer = 'bmf_inactive' AND year + 1 = last_month // 12, tick, blank) AS "RETURN_FINAL_X",
    CASE WHEN files_for_group(id) THEN tick WHEN files_long_form THEN if(tick = 'true', 'false', '0') END
        AS "RETURN_GROUP_X",
    CASE WHEN NOT one_in(id, 'keys only', 199) THEN "ORG_NAME_L1" END AS "ORG_NAME_L1",
    CASE WHEN NOT one_in(id, 'keys only', 199) THEN coalesce("ORG_NAME_L2", blank) END AS "ORG_NAME_L2",
    if(chance(id, 'files dba', 0.5), cased(dba, id), blank) AS "ORG_NAME_DBA_L1",
    CASE WHEN chance(id, 'files dba', 0.01) AND dba IS NOT NULL THEN upper(pick(id, 'dba', 'cause')) END
        AS "ORG_NAME_DBA_L2",
    if(chance(preparer, 'files care of', 0.26), '% ' || upper(care_of), blank) AS "ORG_ADDR_IN_CARE_OF",
    cased(concat_ws(' ', street(site, in_full), CASE WHEN NOT has_line_2 THEN unit(site, id, in_full) END), id)
        AS "ORG_ADDR_L1",
    if(has_line_2, upper(unit(site, id, in_full)), blank) AS "ORG_ADDR_L2",
    cased(city, id) AS "ORG_ADDR_CITY",
    if(is_abroad, 'ONTARIO', state) AS "ORG_ADDR_STATE",
    if(
        is_abroad,
        postcode(site),
        concat(zip5(site, first_zip, n_zips), CASE WHEN chance(preparer, 'zip9', 0.3) THEN zip4(site) END)
    ) AS "ORG_ADDR_ZIP",
    CASE WHEN is_abroad THEN 'CA' END AS "ORG_ADDR_CNTR",
    (2012000000 + below(id, 'phone', 7000000000))::VARCHAR AS "ORG_PHONE",
    if(chance(id, 'has site', 0.92), website(id, domain, 0.3), blank) AS "ORG_WEBSITE",
    coalesce(
        nullif(group_number, '0000'),
        claimed_group(id),
        CASE WHEN one_in(id, 'no group', 151) THEN any_of(id, 'no group', ['0000', '0001', '9999']) END
    ) AS "GROUP_EXEMPT_NUM",
    upper(person(mix(id, (year + id % 5) // 5))) AS "PRIN_OFF_NAME_PERS",
    upper(street(mix(id, 'officer'), 0)) AS "PRIN_OFF_ADDR_L1",
    upper(city) AS "PRIN_OFF_ADDR_CITY",
    state AS "PRIN_OFF_ADDR_STATE",
    zip5(id, first_zip, n_zips) AS "PRIN_OFF_ADDR_ZIP",
    floor(exp(10 + 8 * draw(id, 'income') ** 2 + draw(id, year)))::BIGINT::VARCHAR AS "GRO_RCPT",
    if(subsection = '03', tick, blank) AS "EXEMPT_STAT_501C3_X",
    if(subsection <> '03', tick, blank) AS "EXEMPT_STAT_501C_X",
    if(id % 9 <> 0, tick, blank) AS "TYPE_ORG_CORP_X",
    if(id % 9 = 0, tick, blank) AS "TYPE_ORG_ASSOC_X",
    (born // 12)::VARCHAR AS "YEAR_FORMATION",
    state AS "LEGAL_DMCL_STATE"
FROM housed
JOIN town ON town_no = town_of(anchor, home)
