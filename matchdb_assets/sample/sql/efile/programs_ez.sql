-- One row per program on a Form 990-EZ.
SELECT object_id, line, cased(sentence(mix(id, line)), id) AS "PROG_DESC"
FROM (
    SELECT *, unnest(range(any_of(id, 'programs', [1, 1, 1, 1, 1, 1, 2, 3]))) AS line
    FROM return_key
    WHERE "RETURN_TYPE" = '990EZ'
)
