-- Grain: one row per EIN and person key. Word order and initials vary, so the key has neither.
WITH spellings AS (
    SELECT
        ein,
        light_key(concat_ws(' ', first_name, middle_name, last_name)) AS name,
        min(tax_year) AS first_year,
        max(tax_year) AS last_year
    FROM officer
    WHERE emp_id IS NOT NULL
    GROUP BY ein, first_name, middle_name, last_name
),

keyed AS (
    SELECT *, list_sort([word FOR word IN string_split(name, ' ') IF strlen(word) > 1]) AS words
    FROM spellings
)

SELECT
    ein,
    array_to_string(words, ' ') AS person_key,
    min(first_year) AS first_year,
    max(last_year) AS last_year
FROM keyed
WHERE len(words) > 1
GROUP BY ALL
