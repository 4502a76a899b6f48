-- Each name and the address are separate observations, so that each has its own spells.
CREATE VIEW obs AS
SELECT ein, ein AS record_key, role, name_raw
FROM (SELECT ein, legal, dba, in_care_of FROM kept)
UNPIVOT (name_raw FOR role IN (legal, dba, in_care_of))
UNION ALL BY NAME
SELECT
    ein,
    ein AS record_key,
    'mailing' AS role,
    street AS street_raw,
    city AS city_raw,
    state AS state_raw,
    zip5_of(zip) AS zip_raw,
    zip4_of(zip) AS zip_plus4_raw
FROM kept;

CREATE VIEW registration AS
SELECT
    ein,
    try_strptime(whole_number(ruling), '%Y%m')::DATE AS ruling_date,
    'current' AS bmf_source,
    code_of(status, 2) AS status_code,
    code_of(subsection, 2) AS subsection,
    code_of(foundation, 2) AS foundation_code,
    code_of(affiliation, 1) AS affiliation_code,
    group_number_of(group_number) AS group_exemption_number,
    nullif(ntee, '') AS ntee_code_raw
FROM kept;
