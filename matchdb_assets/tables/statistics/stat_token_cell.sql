-- One row per cell and word of one layer.
WITH names AS (
    SELECT struct_pack(variant_class, band) AS cell, name_key, n_eins AS n FROM stat_name_cell
)

SELECT getvariable('partition') AS layer, cell.*, token, n AS n_rows
FROM norm_token_counts('names')
