-- One row per cell and word of one layer.
SELECT layer, variant_class, band, token, sum(n_eins) AS n_rows
FROM (SELECT *, unnest(norm_tokens(name_key)) AS token FROM stat_name_cell)
GROUP BY ALL
