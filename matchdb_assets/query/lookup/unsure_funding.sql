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
    SELECT *, unnest([stated_ein, suggested_ein]) AS ein
    FROM main.grant_paid
    WHERE is_wanted(stated_ein) OR is_wanted(suggested_ein)
)
WHERE is_wanted(ein) AND ein IS DISTINCT FROM recipient_ein AND is_by_then(tax_year)
GROUP BY ein
ORDER BY place_of(ein)
