-- One row per Form 990, of which $share describe this program.
SELECT
    object_id,
    CASE WHEN chance(id, 'programs', $share) THEN concat_ws(
        ' ',
        sentence(mix(id, $label)),
        sentence(mix(mix(id, $label), (year + id % 3) // 3)),
        'We served ' || below(id, year, 5000) || ' people, "one at a time".'
    ) END AS "PROG_DESC"
FROM return_key
WHERE "RETURN_TYPE" = '990'
