-- A name is found by each of its words. One that is large enough to file is also found by its
-- initials, with its small words and without: MOMA and MMA.
CREATE TABLE posting AS
-- Materialized, or the initials would be worked out again for each test of them.
WITH spelling AS MATERIALIZED (
    SELECT entry_id, array_to_string([word[1] FOR word IN words], '') AS initials
    FROM (
        SELECT
            entry_id,
            unnest([
                string_split(spelled, ' '),
                string_split(regexp_replace(spelled, '\b(?:OF|AND|FOR|TO|IN|ON|AT) ', '', 'g'), ' ')
            ]) AS words
        FROM entry
        WHERE spelled IS NOT NULL
    )
    WHERE len(words) BETWEEN 3 AND 7
)

SELECT entry_id, unnest(string_split(split_part(words, ' |', 1)[2:], ' ')) AS word
FROM entry
UNION ALL
SELECT DISTINCT entry_id, '_' || initials
FROM spelling
WHERE regexp_full_match(initials, '[A-Z]+')
ORDER BY word, entry_id
