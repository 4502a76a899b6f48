-- One row for each edge, with its turn: 0 upstream entities, 1 edges to EINs, 2 the rest.
WITH claims AS (
    -- A claim is made for the whole upstream entity, whichever of its records the model saw.
    SELECT coalesce(upstream.root, left_id) AS left_id, right_id, max(score) AS score
    FROM {edges}
    LEFT JOIN {upstream} upstream ON upstream.node = left_id
    WHERE right_id < {id_bit}
    GROUP BY ALL
),
best_claims AS (
    FROM claims QUALIFY rank() OVER (PARTITION BY left_id ORDER BY score DESC) = 1
),
sole_claims AS (
    FROM best_claims QUALIFY count(*) OVER (PARTITION BY left_id) = 1
)
SELECT root AS left_id, node AS right_id, 1.0::DOUBLE AS score, 0 AS turn FROM {upstream}
UNION ALL
SELECT left_id, right_id, score, 1 FROM sole_claims
UNION ALL
SELECT left_id, right_id, score, 2 FROM {edges} WHERE right_id >= {id_bit}
