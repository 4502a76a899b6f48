-- One row per EIN and name key.
CREATE TEMP TABLE chosen_name AS
WITH classed AS (
    SELECT
        ein, name_key, name_id, name_raw, n_corroborators, n_obs,
        if(open_mask > 0, 9999, last_year) AS seen_until,
        CASE
            WHEN variant_class <> 'observed' THEN variant_class
            WHEN is_chosen('names', 'observed') AND is_corroborated(n_corroborators) THEN 'observed'
            -- A former name does not stop being one because a filer still writes it.
            WHEN is_former THEN 'former'
        END AS class
    FROM merged_name
    SEMI JOIN chosen_entity USING (ein)
)

SELECT
    ein, name_key, name_id, name_raw, class AS variant_class, n_corroborators,
    row_number() OVER (
        PARTITION BY ein, class ORDER BY n_corroborators DESC, seen_until DESC, n_obs DESC, name_key
    ) AS class_rank
FROM classed
WHERE is_chosen('names', class) AND is_recent(seen_until)
QUALIFY coalesce(
    class_rank <= (getvariable('caps')::BIGINT[])[
        list_position(getvariable('capped_classes')::VARCHAR[], class)
    ],
    true
);
