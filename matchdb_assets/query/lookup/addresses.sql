-- One row per address. With `as_of`, those that stood when each source last spoke by then.
SELECT
    ein, street_raw AS street, unit_raw AS unit, city_raw AS city, state, zip5, zip_plus4,
    if(getvariable('as_of') IS NOT NULL AND cls IN ('mailing', 'recency'), 'mailing', variant_class)
        AS variant_class,
    source, first_vintage, last_vintage, spells, n_obs, n_corroborators,
    nullif(link_lk, '') AS observed_as
FROM dated('main.address')
QUALIFY getvariable('as_of') IS NULL OR stood = max(stood) OVER (PARTITION BY ein, source, cls)
ORDER BY
    place_of(ein),
    list_position(['mailing', 'principal', 'historical', 'observed'], variant_class),
    source <> 'bmf', n_corroborators DESC, last_vintage DESC, street, address_id
