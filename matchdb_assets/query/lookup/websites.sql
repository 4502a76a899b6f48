-- One row per site and source, the latest first. With `as_of`, those given by then.
FROM main.website
WHERE is_wanted(ein) AND coalesce(first_year::VARCHAR <= getvariable('as_of')::VARCHAR, true)
ORDER BY list_position(getvariable('eins'), ein), last_year DESC, n_obs DESC, site_key, source
