-- Pairs that meet a condition: enough of them to connect every id as all of them would.
-- Right rows with equal keys are interchangeable. Each left row is paired with the first of them,
-- and the others with one left row, so m rows that match n rows give m + n - 1 pairs.
-- A right row that `is_shared` is one of several such. Every pair of the others is listed.
WITH right_groups AS (
    SELECT {right_keys}, min(id) AS first_id, min(id) < max(id) AS is_shared
    FROM {right}
    GROUP BY {right_keys}
),
to_first AS MATERIALIZED (
    SELECT l.id AS left_id, r.first_id, r.is_shared, {qualified_right_keys}
    FROM {left} l
    JOIN right_groups r ON {condition}
),
shared AS (
    SELECT {right_keys}, first_id, min(left_id) AS left_id
    FROM to_first
    WHERE is_shared
    GROUP BY {right_keys}, first_id
)
SELECT left_id, first_id AS right_id, is_shared FROM to_first
UNION ALL
SELECT shared.left_id, r.id, true
FROM {right} r
JOIN shared ON {same_keys}
WHERE r.id <> shared.first_id
