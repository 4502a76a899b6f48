-- One row per place or site that two or more EINs have.
SELECT kind, key, count(*) AS n_eins_sharing
FROM (SELECT DISTINCT ein, kind, key FROM holding)
GROUP BY kind, key
HAVING count(*) > 1
