-- One row per source row: its columns, then the name columns.
-- Each step is its own projection, so it runs once, and a cheap test guards each costly rewrite.
WITH norm_upper_cased AS (
    SELECT *, norm_upper(coalesce($column::VARCHAR, '')) AS norm_name FROM $source
),

norm_cleaned AS (
    SELECT * REPLACE (norm_clean(norm_name) AS norm_name) FROM norm_upper_cased
),

norm_rejoined AS (
    SELECT * REPLACE (
        CASE WHEN regexp_matches(norm_name, $broken_word) THEN array_to_string(list_transform(
            norm_pieces(norm_name, $broken_word),
            lambda piece, i: CASE WHEN i % 2 = 0 THEN replace(piece, ' ', '') ELSE piece END
        ), '') ELSE norm_name END AS norm_name
    ) FROM norm_cleaned
),

norm_expanded AS (
    SELECT * REPLACE (
        CASE WHEN regexp_matches(norm_name, $abbreviation) THEN array_to_string(list_transform(
            string_split(norm_name, ' '), lambda word: coalesce($abbreviations[word], word)
        ), ' ') ELSE norm_name END AS norm_name
    ) FROM norm_rejoined
),

norm_saints_and_streets AS (
    SELECT * REPLACE (
        CASE WHEN regexp_matches(norm_name, '\bST\b') THEN regexp_replace(
            regexp_replace(
                regexp_replace(norm_name, $saint_by_name, 'SAINT\1', 'g'),
                $saint_by_place, '\1SAINT ', 'g'
            ),
            $street, ' STREET', 'g'
        ) ELSE norm_name END AS norm_name
    ) FROM norm_expanded
),

norm_stemmed AS (
    SELECT *, regexp_replace(norm_name, $legal_tail, '') AS norm_stem
    FROM norm_saints_and_streets
)

SELECT
    * EXCLUDE (norm_name, norm_stem),
    norm_name AS name_full,
    CASE
        WHEN regexp_matches(norm_stem, $only_connectors) THEN norm_name
        WHEN starts_with(norm_stem, 'THE ') THEN substr(norm_stem, 5)
        ELSE norm_stem
    END AS name_key,
    substr(regexp_replace(' ' || norm_name, $not_core, '', 'g'), 2) AS name_core,
    $forms[regexp_extract_all(norm_name, $legal_word)[-1]] AS name_form,
    CASE WHEN regexp_matches(norm_name, '[0-9]') THEN array_to_string(
        list_sort(regexp_extract_all(norm_name, $number, 1)), ' '
    ) END AS name_nums,
    CASE WHEN regexp_matches(norm_name, $ordinal) THEN array_to_string(list_sort(list_distinct(
        list_transform(
            regexp_extract_all(norm_name, $ordinal),
            lambda word: $ordinals[word]::INTEGER
        )
    )), ' ') END AS name_ord,
    CASE WHEN regexp_matches(norm_name, $direction) THEN array_to_string(list_sort(list_distinct(
        list_transform(
            regexp_extract_all(norm_name, $direction), lambda word: $directions[word]
        )
    )), ' ') END AS name_dir,
    regexp_matches(norm_name, $placeholder) AS name_placeholder
FROM norm_stemmed
