-- One row per EIN that other filers name. Spellings that share a key stay apart, since X is not
-- X FOUNDATION.
WITH indexed AS (
    SELECT ein, list_sort(list(name.name_id)) AS name_ids
    FROM (FROM usable_name WHERE variant_class = 'observed') AS name
    JOIN chosen_name AS chosen USING (ein, name_key)
    WHERE is_chosen('names', 'observed')
        AND (name.name_id = chosen.name_id OR is_corroborated(name.n_corroborators))
    GROUP BY ein
)

FROM (
    SELECT ein, max(n_corroborators) AS n_filers
    FROM merged_name
    WHERE n_corroborators IS NOT NULL
    GROUP BY ein
)
FULL JOIN indexed USING (ein)
