-- The months bound the EIN's time in the BMF, not that of its name or address.
CREATE VIEW listing AS
SELECT
    *,
    whole_zip(zip5, zip4) AS zip,
    nullif(files, '') AS bmf_source,
    coalesce(month_of(first_month), month_of(last_month)) AS stated_first,
    month_of(last_month) AS stated_last,
    try_cast(n_months AS INTEGER) AS stated_vintages
FROM kept;

CREATE VIEW location AS
SELECT
    ein,
    street AS street_raw,
    zip5_of(zip5) AS zip_raw,
    degrees_of(lat) AS lat,
    degrees_of(lon) AS lon,
    nullif("precision", '') AS geo_addr_type,
    nullif(county, '') AS county,
    nullif(cbsa, '') AS cbsa
FROM kept;
