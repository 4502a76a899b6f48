SELECT kind, key, layer, count(*)::INTEGER AS n_eins
FROM main.ein_key
JOIN stored.entity USING (ein)
GROUP BY kind, key, layer
