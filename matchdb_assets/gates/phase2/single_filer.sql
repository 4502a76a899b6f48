-- One row per observed name of any tier that fewer than two filers wrote.
SELECT DISTINCT ein, name
FROM (SELECT ".ein" AS ein, name_key, name FROM reference WHERE variant_class = 'observed')
SEMI JOIN (FROM name_compact WHERE coalesce(n_corroborators, 1) < 2) USING (ein, name_key)
