-- A tax year may end late in the next year, and the IRS takes months to list a new organization.
-- So its reference is the first from two years on, or until there is one, the newest.
CREATE TEMP MACRO bmf_year_of(tax_year) AS coalesce(
    list_min([year FOR year IN getvariable('bmf_years') IF year >= (tax_year + 2)::VARCHAR]),
    getvariable('bmf_years')[-1]
);
