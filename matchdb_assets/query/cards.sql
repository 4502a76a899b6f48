-- One row per EIN of `wanted` that the release has.
SELECT
    ein,
    name,
    second_name,
    nullif(concat_ws(', ', street, city, nullif(concat_ws(' ', state, zip5), '')), '') AS address,
    street,
    city,
    state,
    zip5 AS zip,
    exempt_status,
    org_type,
    is_deductible,
    as_of,
    ntee_code,
    ntee_label,
    revenue,
    assets,
    tax_period
FROM (FROM main.standing SEMI JOIN wanted USING (ein))
LEFT JOIN (FROM main.profile SEMI JOIN wanted USING (ein)) USING (ein)
