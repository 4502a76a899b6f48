-- One row per source row: its columns, then the address columns.
-- Each step is its own projection, so it runs once, and a cheap test guards each costly rewrite.
WITH norm_upper_cased AS (
    SELECT
        *,
        norm_upper(coalesce(street_raw::VARCHAR, '')) AS norm_line,
        norm_upper(coalesce(unit_raw::VARCHAR, '')) AS norm_line2,
        upper(state_raw::VARCHAR) AS norm_state,
        regexp_extract(
            regexp_replace(zip_raw::VARCHAR, $zip_decimal, ''), $zip_parts, ['five', 'four']
        ) AS norm_zip
    FROM $source
),

norm_without_care_of AS (
    SELECT * REPLACE (
        CASE WHEN regexp_matches(norm_line, $care_of_mark) THEN regexp_replace(
            regexp_replace(norm_line, $care_of_head, '\1'), $care_of_tail, ''
        ) ELSE norm_line END AS norm_line
    ) FROM norm_upper_cased
),

norm_lines AS (
    SELECT * REPLACE (
        regexp_replace(
            CASE
                WHEN norm_line = '' AND regexp_matches(norm_line2, $opens_address) THEN norm_line2
                ELSE norm_line
            END,
            $idle_number_sign, '\1 \2', 'g'
        ) AS norm_line
    ) FROM norm_without_care_of
),

norm_units_cut AS (
    SELECT
        * REPLACE (regexp_replace(norm_line, $unit, ' ', 'g') AS norm_line),
        CASE
            WHEN regexp_matches(norm_line, $unit) THEN norm_line
            WHEN norm_line2 <> '' THEN regexp_replace(norm_line2, $bare_unit, '# \1')
        END AS norm_unit
    FROM norm_lines
),

norm_unit_chosen AS (
    SELECT * REPLACE (
        CASE WHEN norm_unit IS NOT NULL THEN list_max(list_transform(
            list_transform(
                regexp_extract_all(norm_unit, $unit),
                lambda unit: regexp_replace(unit, $unit_floor, 'FL \1')
            ),
            lambda unit, i: {
                rank: $ranks[coalesce($designators[regexp_extract(unit, $unit_designator)], '#')],
                place: i,
                designator: coalesce($designators[regexp_extract(unit, $unit_designator)], '#'),
                id: regexp_replace(unit, $unit_id, '')
            }
        )) END AS norm_unit,
        CASE WHEN regexp_matches(norm_line, $hyphenated_number) THEN
            replace(regexp_extract(norm_line, $hyphenated_number), '-', '')
            || regexp_replace(norm_line, $hyphenated_number, '')
        ELSE norm_line END AS norm_line
    ) FROM norm_units_cut
),

norm_cleaned AS (
    SELECT
        * REPLACE (regexp_replace(norm_clean(norm_line), $glued_number, '\1 \2') AS norm_line),
        regexp_replace(coalesce($ordinals[norm_unit.id], norm_unit.id), $ordinal_id, '\1') AS norm_unit_id
    FROM norm_unit_chosen
),

norm_shortened AS (
    SELECT * REPLACE (
        CASE WHEN regexp_matches(norm_line, $street_word) OR regexp_matches(norm_line, $spelled_number) THEN array_to_string(list_transform(
            string_split(norm_line, ' '),
            lambda word, i: coalesce($street_words[word], $ordinals[word], CASE WHEN i = 1 THEN $numbers[word] END, word)
        ), ' ') ELSE norm_line END AS norm_line
    ) FROM norm_cleaned
),

norm_boxed AS (
    SELECT
        * REPLACE (regexp_replace(norm_line, $split_quadrant, ' \1\2') AS norm_line),
        CASE WHEN regexp_matches(norm_line, $box) THEN regexp_extract(regexp_extract(norm_line, $box), '(?:[0-9]+|[A-Z])$') END AS norm_box,
        nullif(regexp_extract(norm_line, $house_number), '') AS norm_number
    FROM norm_shortened
),

norm_split AS (
    SELECT
        *,
        regexp_replace(substr(norm_line, coalesce(strlen(norm_number) + 2, 1)), $post_direction, '') AS norm_body
    FROM norm_boxed
),

norm_typed AS (
    SELECT
        *,
        CASE WHEN norm_box IS NULL AND contains(norm_body, ' ') THEN $suffixes[regexp_extract(norm_body, '[^ ]+$')] END AS norm_type,
        regexp_replace(norm_body, ' [^ ]+$', '') AS norm_stem,
        CASE WHEN norm_zip.five <> '' AND NOT starts_with(lpad(norm_zip.five, 5, '0'), '000') THEN lpad(norm_zip.five, 5, '0') END AS norm_zip5
    FROM norm_split
)

SELECT
    * EXCLUDE (norm_line, norm_line2, norm_state, norm_zip, norm_unit, norm_unit_id, norm_box, norm_number, norm_body, norm_type, norm_stem, norm_zip5),
    CASE
        WHEN norm_box IS NOT NULL THEN 'PO BOX ' || norm_box
        WHEN norm_type IS NULL THEN norm_line
        ELSE concat_ws(' ', norm_number, norm_stem, norm_type) || regexp_extract(norm_line, $post_direction)
    END AS street_key,
    coalesce(norm_box, norm_number) AS street_num,
    CASE
        WHEN norm_box IS NOT NULL THEN 'PO BOX'
        WHEN norm_type IS NULL THEN nullif(substr(norm_line, coalesce(strlen(norm_number) + 2, 1)), '')
        ELSE norm_stem
    END AS street_name,
    norm_type AS street_type,
    norm_unit.designator || ' ' || norm_unit_id AS street_unit,
    replace(norm_unit_id, '-', '') AS street_unit_id,
    norm_box IS NOT NULL AS is_po_box,
    norm_box IS NOT NULL OR regexp_matches(norm_line, $box_tail) AS street_has_box,
    norm_box IS NULL AND regexp_matches(norm_line, $mail_only) AS is_mail_only,
    coalesce('PO BOX ' || norm_box || ' ' || norm_zip5, '') AS mail_key,
    norm_zip5 AS zip5,
    left(norm_zip5, 3) AS zip3,
    norm_zip5 || '-' || coalesce(
        nullif(nullif(norm_zip.four, ''), '0000'),
        nullif(lpad(regexp_extract(zip_plus4_raw::VARCHAR, $plus4, 1), 4, '0'), '0000')
    ) AS zip9,
    coalesce($states[norm_state], $states[replace(norm_clean(norm_state), ' ', '_')]) AS state_abb
FROM norm_typed
