-- One row per EIN and name key.
WITH spelling AS (
    SELECT
        ein, name_key, variant_class, name_raw,
        list_position(['legal', 'dba', 'division', 'observed', 'former'], variant_class) AS rank,
        min(name_id) AS name_id,
        count(*) AS n_rows,
        sum(n_obs) AS n_obs,
        flatten(list(filer_eins) FILTER (filer_eins IS NOT NULL)) AS filers,
        min(first_year) AS first_year,
        max(last_year) AS last_year,
        bit_or(bit) AS source_mask,
        bit_or(if(is_open, bit, 0)) AS open_mask
    FROM (
        SELECT *, getvariable('name_bits')[list_position(getvariable('tags'), source)] AS bit
        FROM usable_name
    )
    GROUP BY ein, name_key, variant_class, name_raw
)

SELECT * EXCLUDE (best), best.name_raw, best.name_id, best.variant_class, best.rank AS variant_rank
FROM (
    SELECT
        ein,
        name_key,
        min(struct_pack(
            rank, is_past := open_mask = 0, rarity := -n_rows, name_raw, name_id, variant_class
        )) AS best,
        bool_or(variant_class = 'former') AS is_former,
        sum(n_obs) AS n_obs,
        list_unique(flatten(list(filers) FILTER (filers IS NOT NULL))) AS n_corroborators,
        min(first_year) AS first_year,
        max(last_year) AS last_year,
        sum(n_rows) AS n_contributing_rows,
        bit_or(source_mask) AS source_mask,
        bit_or(open_mask) AS open_mask
    FROM spelling
    GROUP BY ein, name_key
)
