-- One row per name key, with its rows in the reference.
SELECT name_key, count(*) AS n FROM reference GROUP BY name_key
