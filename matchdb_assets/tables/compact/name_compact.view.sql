WITH snapshots AS (
    SELECT list({
        'bit': getvariable('name_bits')[list_position(getvariable('tags'), source)],
        'year': newest_year
    }) AS tags
    FROM main.tag_vintage
),

sharing AS (
    SELECT name_key, sum(n_eins)::INTEGER AS n_eins_sharing
    FROM stored.stat_name_cell
    GROUP BY name_key
)

SELECT
    name_compact.* REPLACE (
        greatest(last_year, list_max([tag.year FOR tag IN tags IF open_mask & tag.bit > 0]))
            AS last_year
    ),
    false AS guard_any,
    n_eins_sharing
FROM stored.name_compact
JOIN sharing USING (name_key)
CROSS JOIN snapshots
