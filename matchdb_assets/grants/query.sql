-- One row per distinct recipient, as written, of this reference's tax years.
SELECT DISTINCT query_id, asked AS name, street, city, state, zip, stated_ein AS ein
FROM grant_line
WHERE query_id IS NOT NULL AND bmf_year_of(tax_year) = getvariable('partition')
