-- One row for each of the ten recipients that the EIN has paid most. With `as_of`, by that year.
-- One without an EIN is known by its name and state, and all persons make one row. Where no
-- name is on record for an EIN, nothing shows that two names beside it are one recipient.
SELECT
    funder_ein AS ein,
    recipient_ein AS other_ein,
    coalesce(
        arg_max(recipient_name, (tax_year, recipient_name)),
        if(bool_and(recipient_kind = 'person'), 'Persons, who are not named here', NULL)
    ) AS name,
    try_cast(sum(grant_paid.amount) AS BIGINT) AS amount,
    count(*) AS n_grants,
    min(tax_year) AS first_year,
    max(tax_year) AS last_year
FROM main.grant_paid
WHERE is_wanted(funder_ein) AND is_by_then(tax_year)
GROUP BY funder_ein, recipient_ein, CASE
    WHEN recipient_kind = 'person' THEN recipient_kind
    WHEN recipient_ein IS NULL THEN concat(light_key(recipient_name), '|', recipient_state)
    WHEN tier IS NULL THEN light_key(recipient_name)
END
QUALIFY row_number() OVER (
    PARTITION BY ein ORDER BY sum(grant_paid.amount) DESC, other_ein, name
) <= 10
ORDER BY place_of(ein), amount DESC, other_ein, name
