-- One row per side of a name such as X DBA Y, which may run over into the second line.
WITH written AS MATERIALIZED (
    SELECT ein, layer, source, variant_class, role, name_raw, place
    FROM match_written
    WHERE variant_class NOT IN ('observed', 'website') AND ein IN (
        SELECT ein FROM match_name WHERE regexp_matches(' ' || name_raw, $other_name, 'i')
    )
),

texts AS (
    SELECT *, '' AS second_line FROM written
    UNION ALL
    SELECT first.*, second.name_raw
    FROM (FROM written WHERE variant_class = 'legal') AS first
    JOIN (FROM written WHERE variant_class = 'dba') AS second USING (ein, source)
),

sides AS (
    SELECT
        *,
        -- Only a second line can open with the word: DBA ELITE is a legal name.
        concat(if(role = 'dba', ' ', ''), name_raw, ' ', second_line)
            .regexp_split_to_array($other_name, 'i') AS parts,
        trim(unnest(parts), ' ,()-') AS side,
        generate_subscripts(parts, 1) > 1 AS is_after
    FROM texts
)

SELECT DISTINCT
    ein,
    layer,
    source,
    place,
    if(is_after AND variant_class = 'legal', 'dba', variant_class) AS variant_class,
    CASE
        WHEN NOT contains(name_raw, side) AND NOT contains(second_line, side) THEN 2
        ELSE (role = 'dba' AND NOT is_after)::INTEGER
    END AS line,
    side AS name_raw,
    side AS text
FROM sides
-- What stands before the word is read from its own line.
WHERE len(parts) > 1 AND (is_after OR second_line = '')
