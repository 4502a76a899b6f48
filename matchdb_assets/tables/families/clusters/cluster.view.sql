SELECT DISTINCT cluster_id, cluster_type, central_ein, size, label, brand_tokens FROM stored.family
