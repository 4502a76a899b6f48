-- One row per family that the EIN is in now, whatever `as_of`; the closest first.
SELECT ein, cluster_id, cluster_type, label, size, role, evidence, central_ein
FROM stored.family
WHERE is_wanted(ein)
ORDER BY place_of(ein), size, cluster_type, cluster_id
