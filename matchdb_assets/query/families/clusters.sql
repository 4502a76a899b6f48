-- One row per cluster, the closest family first.
FROM chosen WHERE is_among('types', cluster_type) ORDER BY size, cluster_type, cluster_id
