-- One row for each leaf or EIN that is linked to anything, with its entity.
-- An entity's id is the XOR of its leaves: it changes with its members, whatever their order.
WITH earlier_roots AS (
    SELECT root AS node FROM {upstream} GROUP BY root HAVING NOT bool_or(node = root)
),
members AS MATERIALIZED (
    FROM {components} ANTI JOIN earlier_roots USING (node)
),
roots AS (
    SELECT component, bit_xor(node) FILTER (node >= {id_bit}) | {id_bit}::UBIGINT AS root
    FROM members
    GROUP BY component
)
SELECT node, root FROM members JOIN roots USING (component)
