-- One row for each id and the smallest id that shares its values: n - 1 edges for a group of n.
WITH groups AS (
    SELECT {keys}, min(id) AS "#first"
    FROM (SELECT id, {keyed} FROM {records})
    GROUP BY {keys}
    HAVING min(id) < max(id)
)
SELECT DISTINCT "#first" AS left_id, id AS right_id, 1.0 AS score
FROM (SELECT id, {keyed} FROM {records})
JOIN groups USING ({keys})
WHERE id <> "#first"
