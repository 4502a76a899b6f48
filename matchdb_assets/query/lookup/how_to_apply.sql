-- One row per program of a foundation that says how to apply, or that it takes no applications.
FROM main.how_to_apply
WHERE is_wanted(ein) AND is_by_then(tax_year)
    AND (
        is_preselected
        OR concat(apply_to, apply_at, phone, email, what_to_send, deadlines, restrictions) <> ''
    )
ORDER BY place_of(ein), program
