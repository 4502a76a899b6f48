-- One row per source row: its columns, then the name columns.
-- Each step is its own projection, so it runs once, and a cheap test guards each costly rewrite.
WITH norm_upper_cased AS (
    SELECT *, norm_upper(coalesce($column::VARCHAR, '')) AS norm_name FROM $source
),

norm_cleaned AS (
    SELECT * REPLACE (norm_clean(norm_name) AS norm_name) FROM norm_upper_cased
),

-- NULL for a name that needs no rewriting. Words are rejoined before any is expanded.
norm_rejoined AS (
    SELECT
        *,
        CASE WHEN regexp_matches(norm_name, $needs_rewriting) THEN array_to_string(list_transform(
            norm_pieces(norm_name, $broken_word),
            lambda piece, i: CASE WHEN i % 2 = 0 THEN replace(piece, ' ', '') ELSE piece END
        ), '') END AS norm_draft
    FROM norm_cleaned
),

norm_expanded AS (
    SELECT * REPLACE (
        CASE WHEN regexp_matches(norm_draft, $abbreviation) THEN array_to_string(list_transform(
            string_split(norm_draft, ' '), lambda word: coalesce($abbreviations[word], word)
        ), ' ') ELSE norm_draft END AS norm_draft
    ) FROM norm_rejoined
),

norm_saints_and_streets AS (
    SELECT * EXCLUDE (norm_draft) REPLACE (
        CASE WHEN regexp_matches(norm_draft, '\bST\b') THEN
            norm_draft
                .regexp_replace($saint_by_name, 'SAINT\1', 'g')
                .regexp_replace($saint_by_place, '\1SAINT ', 'g')
                .regexp_replace($state, ' STATE \1', 'g')
                .regexp_replace($street, ' STREET', 'g')
        ELSE coalesce(norm_draft, norm_name) END AS norm_name
    ) FROM norm_expanded
),

norm_stemmed AS (
    SELECT
        *,
        regexp_replace(norm_name, $legal_tail, '') AS norm_stem,
        CASE WHEN regexp_matches(norm_name, $has_qualifier) THEN norm_name END AS norm_qualified,
        CASE WHEN regexp_matches(norm_name, $legal_word) THEN norm_name END AS norm_legal
    FROM norm_saints_and_streets
)

SELECT
    * EXCLUDE (norm_name, norm_stem, norm_qualified, norm_legal),
    norm_name AS name_full,
    CASE
        WHEN regexp_matches(norm_stem, $only_connectors) THEN norm_name
        WHEN starts_with(norm_stem, 'THE ') THEN substr(norm_stem, 5)
        ELSE norm_stem
    END AS name_key,
    substr(regexp_replace(' ' || norm_name, $not_core, '', 'g'), 2) AS name_core,
    CASE WHEN norm_legal IS NOT NULL THEN coalesce(
        $forms[regexp_extract(norm_legal, $last_legal_word)],
        $forms[regexp_extract_all(norm_legal, $legal_word)[-1]]
    ) END AS name_form,
    CASE WHEN regexp_matches(norm_qualified, '[0-9]') THEN
        regexp_extract_all(norm_name, $number, 1).list_sort().array_to_string(' ')
    END AS name_nums,
    CASE WHEN regexp_matches(norm_qualified, $ordinal) THEN
        regexp_extract_all(norm_name, $ordinal)
            .list_transform(lambda word: $ordinals[word]::INTEGER)
            .list_distinct().list_sort().array_to_string(' ')
    END AS name_ord,
    CASE WHEN regexp_matches(norm_qualified, $direction) THEN
        regexp_extract_all(norm_name, $direction)
            .list_transform(lambda word: $directions[word])
            .list_distinct().list_sort().array_to_string(' ')
    END AS name_dir,
    regexp_matches(norm_name, $placeholder) AS name_placeholder
FROM norm_stemmed
