-- One row per located address. A geocode belongs to the address that was geocoded, however that is
-- punctuated, and to no other address of the EIN.
CREATE TEMP MACRO vagueness(geo_addr_type) AS CASE
    WHEN geo_addr_type IN ('PointAddress', 'Subaddress') THEN 0
    WHEN starts_with(geo_addr_type, 'Street') THEN 1
    WHEN geo_addr_type IS NOT NULL THEN 2
    ELSE 3
END;

WITH located AS (
    SELECT
        ein, street_raw, zip_raw, light_key(street_raw) AS street_lk,
        if(is_plausible, lat, NULL) AS lat, if(is_plausible, lon, NULL) AS lon,
        geo_addr_type, county, cbsa, tract, source
    FROM (
        SELECT *, abs(lat) <= 90 AND abs(lon) <= 180 AND (lat <> 0 OR lon <> 0) AS is_plausible
        FROM location
        WHERE closed_in IS NULL AND zip_raw <> ''
    )
),

-- The most exact coordinates win, and those that say how exact they are. The unified BMF's county is the newer.
merged AS (
    SELECT
        ein, zip_raw, street_lk,
        min(street_raw) AS street_raw,
        min(struct_pack(
            is_blank := lat IS NULL, vagueness := vagueness(geo_addr_type),
            lat, lon, geo_addr_type, geo_source := source
        )) AS point,
        arg_min(county, (source <> 'bmf_unified', county)) AS county,
        arg_min(cbsa, (source <> 'bmf_unified', cbsa)) AS cbsa,
        min(tract) AS tract
    FROM located
    GROUP BY ein, zip_raw, street_lk
)

SELECT address.ein, address_id, address.source, unnest(point), county, cbsa, tract
FROM address
JOIN merged ON address.ein = merged.ein AND zip5 = zip_raw
WHERE if(address.street_raw = merged.street_raw, true, light_key(address.street_raw) = street_lk)
