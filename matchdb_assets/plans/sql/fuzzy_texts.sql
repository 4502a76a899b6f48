-- One row for each distinct id, block and text. Texts are compared without case, accents or marks.
WITH tidied AS (
    SELECT
        id,
        {blocks} AS block,
        trim(regexp_replace(lower(strip_accents({field}::VARCHAR)), '[^\pL\pN]+', ' ', 'g')) AS text
    FROM {records}
    WHERE {blocks_are_known}
)
SELECT DISTINCT
    id,
    row(block, if({numbers_must_agree}, list_sort(regexp_extract_all(text, '[1-9]\d*')), [])) AS block,
    text
FROM tidied
WHERE text <> ''
