-- One row for each source row, in order: its id, and a digest that ties the id to the row's key.
-- A sort key marks nulls and the ends of texts and lists, so different rows never encode alike.
-- The engine's quick hash confuses texts that differ only in each eighth byte. That rules it out
-- for ids, and the key is hashed at two alignments.
WITH identified AS (
    SELECT
        {row},
        key::VARCHAR AS key,
        -- Twice as fast as md5_number_lower.
        ('0x' || left(md5(create_sort_key({schema}::UBIGINT, 'asc nulls last', {fields})), 16))
            ::UBIGINT | {id_bit}::UBIGINT AS id
    FROM {rows}
)
SELECT id, hash(xor(hash(xor(id, hash(key))), hash('....' || key))) AS digest
FROM identified
ORDER BY {row}
