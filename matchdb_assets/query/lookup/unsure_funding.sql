-- One row per EIN, for the grants that may be its own and that `funders` leaves out.
SELECT
    ein,
    NULL::VARCHAR AS other_ein,
    'Not counted: grants that may be its own' AS name,
    try_cast(sum(amount) AS BIGINT) AS amount,
    count(*) AS n_grants,
    min(tax_year) AS first_year,
    max(tax_year) AS last_year
FROM (
    -- A scan can test one column before it reads the others, but not an OR of two.
    SELECT *, stated_ein AS ein FROM main.grant_paid WHERE is_contradicted
    UNION ALL
    SELECT *, suggested_ein FROM main.grant_paid
)
WHERE is_wanted(ein) AND is_by_then(tax_year)
GROUP BY ein
ORDER BY place_of(ein)
