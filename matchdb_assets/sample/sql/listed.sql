-- One row per organization that has ever been in the BMF, with its last address there.
CREATE VIEW ever_listed AS
SELECT
    *,
    site_of(anchor, 0) AS site,
    greatest(born, month_no(1989, 6)) AS first_month,
    -- The archive before 2009 has no streets.
    last_month >= month_no(2009, 1) AS has_street
FROM org
JOIN town USING (town_no)
WHERE id < first_of('newcomer') AND layer IN ('bmf_active', 'bmf_inactive');

CREATE MACRO latitude(site, town_lat) AS round(town_lat + 0.1 * draw(site, 'lat'), 6);
CREATE MACRO longitude(site, town_lon) AS round(town_lon + 0.1 * draw(site, 'lon'), 6);

-- Log-logistic, with the real median of $250,000: a tenth are over $4 million.
CREATE MACRO usual_income(id) AS
    least(1000 + 250000 * (1 / (1 - draw(id, 'income')) - 1) ** 1.25, 3e10);

-- 0 is the BMF's blank.
CREATE MACRO deductibility_code(id, subsection) AS CASE
    WHEN one_in(id, 'no word on gifts', 59) THEN '0'
    WHEN subsection IN ('03', '08', '10', '13', '19') THEN '1'
    ELSE '2'
END;

-- The columns that NCCS's BMF files share, for organizations with a `site`.
CREATE MACRO nccs_bmf(orgs) AS TABLE
SELECT
    id,
    ein2(ein) AS "EIN2",
    dashed(ein) AS ein,
    ein AS ein_raw,
    legal AS org_name_raw,
    name AS org_name_display,
    irs_style(dba, 35) AS dba_name_raw,
    '% ' || irs_style(care_of, 33) AS in_care_of_name_raw,
    CASE WHEN has_street THEN irs_street(site, id) END AS org_addr_street_raw,
    upper(if(is_abroad, pick(id, 'country', 'country'), city)) AS org_addr_city_raw,
    CASE WHEN NOT is_abroad THEN state END AS org_addr_state,
    if(is_abroad, '00000', zip5(site, first_zip, n_zips)) AS org_addr_zip5,
    if(is_abroad, '0000', zip4(site)) AS org_addr_zip4,
    concat_ws(', ', org_addr_street_raw, org_addr_city_raw, org_addr_state, org_addr_zip5) AS org_addr_full,
    has_street AND is_box(site) AS org_addr_is_po_box,
    if(one_in(id, 'no ruling', 97), DATE '1900-01-01', first_day(born)) AS ruling_date,
    '01' AS status_code,
    'Unconditional Exemption' AS status_code_definition,
    subsection AS subsection_code,
    foundation AS foundation_code,
    affiliation AS affiliation_code,
    group_number AS group_exemption_number,
    affiliation = '9' AS group_exemption_is_member,
    CASE WHEN has_ntee THEN ntee END AS ntee_code_raw,
    year_end AS accounting_period,
    deductibility_code(id, subsection) AS deductibility_code,
    floor(usual_income(id))::BIGINT AS income_amount,
    floor(income_amount * 4 * draw(id, 'assets'))::BIGINT AS asset_amount
FROM query_table(orgs);
