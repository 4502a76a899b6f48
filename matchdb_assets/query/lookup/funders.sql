-- One row for each of the ten funders that have paid the EIN most. With `as_of`, by that year.
WITH funder AS MATERIALIZED (
    SELECT
        recipient_ein AS ein,
        funder_ein AS other_ein,
        sum(amount)::DOUBLE AS dollars,
        count(*) AS n_grants,
        min(tax_year) AS first_year,
        max(tax_year) AS last_year
    FROM main.grant_paid
    WHERE is_wanted(recipient_ein) AND is_by_then(tax_year)
    GROUP BY recipient_ein, funder_ein
    QUALIFY row_number() OVER (PARTITION BY ein ORDER BY dollars DESC, other_ein) <= 10
)

SELECT ein, other_ein, name, try_cast(dollars AS BIGINT) AS amount, n_grants, first_year, last_year
FROM funder
LEFT JOIN (
    SELECT ein AS other_ein, name FROM whole.profile WHERE ein IN (SELECT other_ein FROM funder)
) USING (other_ein)
ORDER BY place_of(ein), dollars DESC, other_ein
