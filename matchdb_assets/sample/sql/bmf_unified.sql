-- One row per organization that has ever been in the BMF.
SELECT
    common.* EXCLUDE (id),
    year_month(first_month, '-') AS first_vintage_ym,
    year_month(last_month, '-') AS last_vintage_ym,
    (1 + (last_month - first_month) // 4)::INTEGER AS bmf_vintages_observed,
    if(last_month >= month_no(2023, 6), 'current', 'legacy') AS bmf_source,
    CASE WHEN has_street AND NOT is_abroad THEN latitude(site, lat) END AS geo_lat,
    CASE WHEN has_street AND NOT is_abroad THEN longitude(site, lon) END AS geo_lon,
    CASE WHEN has_street AND NOT is_abroad THEN if(is_box(site), 'Postal', 'PointAddress') END
        AS geo_addr_type,
    CASE WHEN has_street AND NOT is_abroad THEN county END AS geo_county,
    CASE WHEN has_street AND NOT is_abroad AND n_zips > 1 THEN city || ', ' || state END AS geo_metro_area
FROM nccs_bmf(ever_listed) AS common
JOIN ever_listed USING (id)
ORDER BY "EIN2"
