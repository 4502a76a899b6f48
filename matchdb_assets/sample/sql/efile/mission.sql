-- One row per return. A mission is reworded every seven years.
SELECT
    object_id,
    CASE WHEN NOT chance(id, 'no mission', 0.02) THEN cased(
        concat_ws(
            ' ',
            sentence(mix(id, (year + id % 7) // 7)),
            CASE WHEN chance(id, 'wordy', 0.4) THEN sentence(mix(id, 'mission')) END
        ),
        id
    ) END AS "ORG_MISSION_PURPOSE"
FROM return_key
