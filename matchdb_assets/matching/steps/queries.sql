-- One row per distinct query. Spreadsheets drop an EIN's leading zeros, and may add ".0".
SELECT DISTINCT
    * EXCLUDE (row),
    nullif(match_read_ein(ein), 0) AS given_ein,
    match_read_ein(verdict) AS picked_ein
FROM match_rows
