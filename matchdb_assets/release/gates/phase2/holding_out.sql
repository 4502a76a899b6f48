-- Take the held-out filers off each observed row, and drop the rows that rested on them alone.
CREATE TEMP MACRO others(filers) AS list_filter(filers, lambda filer: NOT is_held_out(filer));

CREATE OR REPLACE TEMP TABLE name AS
SELECT * REPLACE (others(filer_eins) AS filer_eins, len(others(filer_eins)) AS n_corroborators)
FROM name
WHERE variant_class <> 'observed' OR len(others(name.filer_eins)) > 0;

CREATE OR REPLACE TEMP TABLE address AS
SELECT * REPLACE (others(filer_eins) AS filer_eins, len(others(filer_eins)) AS n_corroborators)
FROM address
WHERE variant_class <> 'observed' OR len(others(address.filer_eins)) > 0;
