SELECT
    address.* REPLACE (
        if(is_open AND n_spells > 0, newest_year, last_year) AS last_year,
        if(is_open, newest_month, last_vintage) AS last_vintage
    ),
    make_address_uid(
        ein, source, cls, link_lk, if(cls = 'observed', '', light_key(street_raw)),
        light_key(city_raw), upper(state), zip5
    ) AS address_uid,
    make_address_text_id(street_raw, unit_raw, city_raw, state, zip5, zip_plus4) AS address_text_id,
    n_obs AS n_support,
    source_vintage,
    lat, lon, geo_addr_type, county, cbsa, tract
FROM stored.address
JOIN main.tag_vintage USING (source)
LEFT JOIN stored.geocode USING (ein, address_id, source)
