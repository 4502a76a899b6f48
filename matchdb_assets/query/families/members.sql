-- One row per cluster and member shown, heads first.
CREATE TEMP TABLE shown AS
FROM stored.family
SEMI JOIN chosen USING (cluster_id)
WHERE is_among('types', cluster_type)
QUALIFY coalesce(
    row_number() OVER (
        PARTITION BY cluster_id ORDER BY list_position(getvariable('roles'), role), ein
    ) <= getvariable('max_members')::BIGINT,
    true
);

-- As a constant, the list reaches the scans below every join and aggregate.
SET VARIABLE shown_eins = (SELECT list(DISTINCT ein) FROM shown);

WITH best_name AS (
    SELECT
        ein,
        arg_min(name_raw, (
            list_position(['legal', 'dba', 'former', 'observed'], variant_class),
            source <> 'bmf', -n_corroborators, name_raw
        )) AS name
    FROM stored.name
    ANTI JOIN (FROM stored.name_guard WHERE guard_any) USING (name_id)
    WHERE is_among('shown_eins', ein) AND variant_class <> 'in_care_of'
    GROUP BY ein
)

SELECT cluster_id, ein, role, evidence, name, layer, active, state
FROM shown
JOIN (FROM stored.entity WHERE is_among('shown_eins', ein)) USING (ein)
LEFT JOIN best_name USING (ein)
LEFT JOIN (FROM main.ein_state WHERE is_among('shown_eins', ein)) USING (ein)
ORDER BY size, cluster_type, cluster_id, list_position(getvariable('roles'), role), ein
