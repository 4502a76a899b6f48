-- One row for each leaf and EIN that a model gave it, here or in an earlier layer.
SELECT coalesce(upstream.node, left_id) AS node, right_id AS ein
FROM {edges}
LEFT JOIN {upstream} upstream ON upstream.root = left_id
WHERE right_id < {id_bit}
UNION
SELECT node, ein FROM {earlier} WHERE ein IS NOT NULL
