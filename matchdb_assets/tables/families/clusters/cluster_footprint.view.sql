SELECT cluster_id, layer, state, count(*)::INTEGER AS n_eins
FROM stored.family
JOIN stored.entity USING (ein)
LEFT JOIN main.ein_state USING (ein)
GROUP BY cluster_id, layer, state
