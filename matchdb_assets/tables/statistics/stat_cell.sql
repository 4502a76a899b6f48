-- One row per cell of one layer.
SELECT layer, variant_class, band, sum(n_eins) AS n_rows FROM stat_name_cell GROUP BY ALL
