-- One row per line. This is where a person's name and address stop.
WITH matched AS (
    SELECT
        grant_line.* REPLACE (if(tier = 'YES', 'organization', kind) AS kind),
        tier, matched_ein, ein_check
    FROM (SELECT *, bmf_year_of(tax_year) AS bmf_year FROM grant_line) AS grant_line
    LEFT JOIN (FROM grant_match SEMI JOIN grant_line USING (query_id)) USING (query_id, bmf_year)
),

decided AS (
    SELECT
        *,
        kind = 'person' AS is_person,
        CASE WHEN stated_ein IS NOT NULL THEN 'stated' WHEN tier = 'YES' THEN 'matched' END AS basis
    FROM matched
)

SELECT
    funder_ein, tax_year, object_id, line, form, amount, noncash_amount, stated_ein, basis,
    kind AS recipient_kind,
    CASE basis WHEN 'stated' THEN stated_ein WHEN 'matched' THEN matched_ein END AS recipient_ein,
    CASE
        WHEN is_person THEN NULL
        WHEN basis IS DISTINCT FROM 'stated' THEN decided.tier
        WHEN ein_check = 'agrees' THEN 'YES'
        WHEN ein_check = 'unsure' THEN 'MAYBE'
        WHEN ein_check = 'name differs' THEN 'NO'
    END AS tier,
    ein_check IS NOT DISTINCT FROM 'name differs' AS is_contradicted,
    if(is_person, NULL, nullif(matched_ein, recipient_ein)) AS suggested_ein,
    if(is_person, NULL, nullif(name, '')) AS recipient_name,
    -- A line such as SCHOLARSHIPS may give the address of one of the students.
    if(kind IN ('person', 'placeholder'), NULL, nullif(street, '')) AS recipient_street,
    if(is_person, NULL, nullif(city, '')) AS recipient_city,
    nullif(state, '') AS recipient_state,
    if(is_person, NULL, nullif(zip, '')) AS recipient_zip,
    nullif(country, '') AS recipient_country,
    if(is_person, NULL, nullif(status, '')) AS recipient_status,
    nullif(purpose, '') AS purpose
FROM decided
