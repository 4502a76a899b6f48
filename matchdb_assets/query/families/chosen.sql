-- Sets the chosen clusters aside, and selects the EINs or ids that the release does not have.
CREATE TEMP MACRO is_among(list, value) AS list_contains(getvariable(list)::VARCHAR[], value);

CREATE TEMP TABLE chosen AS
SELECT DISTINCT cluster_id, cluster_type, size, label, central_ein, brand_tokens
FROM (
    FROM stored.family WHERE is_among('eins', ein)
    UNION ALL
    FROM stored.family WHERE is_among('ids', cluster_id)
);

SELECT string_agg(wanted, ', ' ORDER BY wanted)
FROM (
    SELECT unnest(getvariable('eins')::VARCHAR[] || getvariable('ids')::VARCHAR[]) AS wanted
    EXCEPT SELECT ein FROM stored.entity WHERE is_among('eins', ein)
    EXCEPT SELECT cluster_id FROM chosen
)
