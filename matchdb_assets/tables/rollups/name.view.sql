SELECT
    name.* REPLACE (
        if(is_open AND n_spells > 0, newest_year, last_year) AS last_year,
        if(is_open, newest_month, last_vintage) AS last_vintage
    ),
    light_key(name_raw) AS name_lk,
    make_name_uid(ein, source, role, name_lk) AS name_uid,
    make_name_text_id(name_raw) AS name_text_id,
    n_obs AS n_support,
    coalesce(list_contains(filer_eins, ein), false)::INTEGER AS n_self_filers,
    list_min([filer FOR filer IN filer_eins IF filer <> ein]) AS filer_ein_lo,
    list_max([filer FOR filer IN filer_eins IF filer <> ein]) AS filer_ein_hi,
    source_vintage,
    if(guard_any IS NULL AND role = 'observed', true, name_ein_consistent) AS name_ein_consistent,
    coalesce(COLUMNS('^flag_.*|^guard_any$'), false) AS '\0'
FROM stored.name
LEFT JOIN stored.name_guard USING (ein, name_id)
JOIN main.tag_vintage USING (source)
