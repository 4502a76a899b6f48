-- One row per located address. A geocode belongs to the address that was geocoded, however that is
-- punctuated, and to no other address of the EIN.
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

-- The coordinates that say how exact they are win. The unified BMF's county is the newer.
merged AS (
    SELECT
        ein, zip_raw, street_lk,
        min(street_raw) AS street_raw,
        min(struct_pack(
            is_blank := lat IS NULL, is_untyped := geo_addr_type IS NULL,
            lat, lon, geo_addr_type, geo_source := source
        )) AS point,
        arg_min(county, (geo_addr_type IS NOT NULL, county)) AS county,
        arg_min(cbsa, (geo_addr_type IS NOT NULL, cbsa)) AS cbsa,
        min(tract) AS tract
    FROM located
    GROUP BY ein, zip_raw, street_lk
)

SELECT address.ein, address_id, address.source, unnest(point), county, cbsa, tract
FROM address
JOIN merged ON address.ein = merged.ein AND zip5 = zip_raw
WHERE if(address.street_raw = merged.street_raw, true, light_key(address.street_raw) = street_lk)
