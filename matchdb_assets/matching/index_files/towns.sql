-- One row per place and town.
SELECT place, town, count(*)::INTEGER AS n_addresses
FROM tier_addresses
WHERE place >> 17 > 0 AND place & 131071 > 0
GROUP BY place, town
