-- One row per wanted EIN: its standing and its profile.
SELECT
    *,
    nullif(concat_ws(', ', street, city, nullif(concat_ws(' ', state, zip5), '')), '')
        AS current_address,
    $not_checked AS not_checked
FROM (FROM main.standing WHERE is_wanted(ein))
LEFT JOIN (FROM main.profile WHERE is_wanted(ein)) USING (ein)
