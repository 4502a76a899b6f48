-- One row per class, band and name key of one layer.
SELECT
    getvariable('partition') AS layer,
    variant_class,
    CASE
        WHEN variant_class <> 'observed' THEN 'first_party'
        WHEN n_corroborators >= 20 THEN '20+'
        WHEN n_corroborators >= 5 THEN '5-19'
        WHEN n_corroborators >= 2 THEN '2-4'
        ELSE '1'
    END AS band,
    name_key,
    count(*) AS n_eins
FROM name_compact
SEMI JOIN (FROM entity WHERE layer = getvariable('partition')) USING (ein)
GROUP BY ALL
