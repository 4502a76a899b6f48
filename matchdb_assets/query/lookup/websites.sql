-- One row per site and source, the latest first. With `as_of`, those given by then.
FROM main.website
WHERE is_wanted(ein) AND is_by_then(first_year)
ORDER BY place_of(ein), last_year DESC, n_obs DESC, site_key, source
