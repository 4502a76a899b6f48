SELECT
    tag AS source,
    max(coalesce(seed_month, if(kind = 'snapshot', vintage, NULL))) AS newest_month,
    left(newest_month, 4)::INTEGER AS newest_year,
    arg_max(
        source || '-' || version,
        (coalesce(seed_month, if(kind = 'snapshot', vintage, ''))::VARCHAR, seq, version, source)
    ) AS source_vintage
FROM stored.source_vintage
LEFT JOIN stored.horizon USING (source)
GROUP BY tag
