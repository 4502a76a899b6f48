-- One row per return that the EIN filed for itself. With `as_of`, those of the years up to then.
SELECT ein, tax_year, form, period_end, revenue, expenses, assets
FROM main.tax_return
WHERE is_wanted(ein) AND NOT is_group_return AND is_by_then(tax_year)
ORDER BY place_of(ein), tax_year, period_end, object_id
