SELECT ein, min((-n_obs, state))[2] AS state
FROM (
    SELECT ein, state, coalesce(sum(n_obs), 0) AS n_obs
    FROM stored.address_compact
    WHERE state <> ''
    GROUP BY ein, state
)
GROUP BY ein
