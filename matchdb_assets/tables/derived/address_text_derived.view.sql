SELECT * EXCLUDE (state, zip5, zip_plus4) FROM main.address_text
