-- One row per name. With `as_of`, those that stood when each source last spoke by then.
SELECT
    ein, name_raw AS name,
    if(getvariable('as_of') IS NULL, variant_class, role) AS variant_class,
    role, source, first_vintage, last_vintage, spells, n_obs, n_corroborators, filer_eins,
    CASE
        WHEN flag_placeholder_ein THEN 'placeholder_ein'
        WHEN flag_placeholder_name THEN 'placeholder_name'
        WHEN flag_own_ein THEN 'own_ein'
        WHEN flag_group_central THEN 'group_central'
        WHEN flag_multi_name THEN 'multi_name'
    END AS guard
FROM dated('main.name')
QUALIFY getvariable('as_of') IS NULL OR (role = 'observed' AND stood IS NOT NULL)
    -- Every listing has a legal name, so a trade name that ended before it was dropped.
    OR stood = max(stood) FILTER (role <> 'observed') OVER (PARTITION BY ein, source)
ORDER BY
    place_of(ein),
    list_position(
        ['legal', 'dba', 'division', 'former', 'observed', 'in_care_of'],
        if(getvariable('as_of') IS NULL, variant_class, role)
    ),
    source <> 'bmf', n_corroborators DESC, last_vintage DESC, strlen(name) DESC, name, source
