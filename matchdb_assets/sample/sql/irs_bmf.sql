-- One row per organization in the IRS BMF of the latest simulated month.
-- Each month 2% change street, 0.28% leave and 0.07% change name; the newcomers are 0.97%.
-- A twelfth have filed a new return.
CREATE TABLE irs_bmf AS
WITH listed AS (
    SELECT * FROM org JOIN town USING (town_no) WHERE layer = 'bmf_active'
),
-- A month that lacks a state looks like a damaged download, so one organization in each stays.
stalwart AS (
    SELECT min(id) AS id FROM listed WHERE NOT is_abroad GROUP BY state
    UNION ALL
    SELECT min(id) FROM listed WHERE is_abroad
),
changed AS (
    SELECT
        id,
        max(t) FILTER (one_in(id, mix(t, 'moves'), 50)) AS moved,
        max(t) FILTER (one_in(id, mix(t, 'renames'), least(1361, scaled(600000, 60)))) AS renamed,
        bool_or(one_in(id, mix(t, 'leaves'), least(359, scaled(600000, 60) - 1))) AS has_left
    FROM listed, range(present() + 1, present() + 1 + getvariable('months')) AS months (t)
    WHERE t > born
    GROUP BY id
),
latest AS (
    SELECT
        *,
        if(moved IS NULL, site_of(anchor, 0), mix(id, moved)) AS site,
        id < first_of('member') OR chance(id, 'has figures', 0.1) AS has_figures,
        -- A return reaches the BMF six months after its period ends.
        (present() + getvariable('months') - 5 - year_end) // 12 AS return_year,
        floor(usual_income(id) * (0.8 + 0.4 * draw(id, return_year)))::BIGINT AS income
    FROM listed
    LEFT JOIN changed USING (id)
    WHERE has_left IS NOT TRUE OR cohort = 'central' OR id IN (FROM stalwart)
)
SELECT
    if(is_abroad, 4, region) AS region,
    ein AS "EIN",
    if(renamed IS NULL, legal, irs_style(org_name(mix(id, renamed), city, state_name), 70)) AS "NAME",
    '% ' || irs_style(care_of, 33) AS "ICO",
    irs_street(site, id) AS "STREET",
    upper(if(is_abroad, pick(id, 'country', 'country'), city)) AS "CITY",
    if(is_abroad, NULL, state) AS "STATE",
    if(is_abroad, '00000-0000', zip5(site, first_zip, n_zips) || '-' || zip4(site)) AS "ZIP",
    group_number AS "GROUP",
    subsection AS "SUBSECTION",
    affiliation AS "AFFILIATION",
    if(foundation = '10', '7000', any_of(id, 'class', ['1000', '1000', '2000', '1200'])) AS "CLASSIFICATION",
    year_month(born, '') AS "RULING",
    deductibility_code(id, subsection) AS "DEDUCTIBILITY",
    foundation AS "FOUNDATION",
    if(born < month_no(1995, 1), padded(below(id, 'activity', 999), 3), '000') || '000000' AS "ACTIVITY",
    any_of(id, 'form', ['1', '1', '1', '5']) AS "ORGANIZATION",
    '01' AS "STATUS",
    CASE WHEN foundation <> '10' THEN year_month(month_no(return_year, year_end), '') END AS "TAX_PERIOD",
    if(has_figures, least(length(income::VARCHAR) - 1, 9), 0) AS "ASSET_CD",
    if(has_figures, least(length(income::VARCHAR) - 2, 9), 0) AS "INCOME_CD",
    CASE foundation WHEN '10' THEN '06' WHEN '04' THEN '00' ELSE if(has_figures, '01', '02') END
        AS "FILING_REQ_CD",
    if(foundation = '04', '1', '0') AS "PF_FILING_REQ_CD",
    padded(year_end, 2) AS "ACCT_PD",
    CASE WHEN foundation <> '10' THEN if(has_figures, floor(income * 4 * draw(id, 'assets'))::BIGINT, 0) END
        AS "ASSET_AMT",
    CASE WHEN foundation <> '10' THEN if(has_figures, income, 0) END AS "INCOME_AMT",
    CASE WHEN foundation NOT IN ('10', '04') THEN if(has_figures, income * 9 // 10, 0) END AS "REVENUE_AMT",
    CASE WHEN has_ntee THEN ntee END AS "NTEE_CD",
    irs_style(dba, 35) AS "SORT_NAME"
FROM latest;
