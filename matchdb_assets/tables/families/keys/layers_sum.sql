-- The shared keys whose holders, counted in the layers of `entity`, are not as many as stored.
SELECT kind, key, n_eins_sharing, n_in_layers
FROM shared_key
LEFT JOIN (
    SELECT kind, key, count(DISTINCT ein) AS n_in_layers
    FROM holding
    SEMI JOIN shared_key USING (kind, key)
    GROUP BY kind, key
) USING (kind, key)
WHERE n_in_layers IS DISTINCT FROM n_eins_sharing
