SELECT
    tag AS source,
    max(coalesce(seed_month, if(kind = 'snapshot', vintage, NULL))) AS newest_month,
    left(newest_month, 4)::INTEGER AS newest_year,
    arg_max(
        source || '-' || version,
        (coalesce(seed_month, if(kind = 'snapshot', vintage, ''))::VARCHAR, seq, version, source)
    ) AS source_vintage
FROM (
    -- An archive speaks for the tags of the sources that it carries too.
    SELECT * REPLACE (unnest(list_distinct(list_concat([tag], [
        split_part(pair, ' ', 2) FOR pair IN getvariable('carried_tags')::VARCHAR[]
        IF split_part(pair, ' ', 1) = source
    ]))) AS tag)
    FROM stored.source_vintage
)
LEFT JOIN stored.horizon USING (source)
GROUP BY tag
