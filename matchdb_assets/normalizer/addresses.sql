-- One row per source row: its columns, then the address columns.
-- Each step is its own projection, so it runs once, and a cheap test guards each costly rewrite.
WITH norm_upper_cased AS (
    SELECT
        *,
        norm_upper(coalesce(street_raw::VARCHAR, '')) AS norm_line,
        norm_upper(unit_raw::VARCHAR) AS norm_line2,
        upper(state_raw::VARCHAR) AS norm_state,
        -- NNNNN or NNNNN-NNNN; zeros stand for a part that is absent.
        CASE
            WHEN regexp_matches(zip_raw::VARCHAR, $usual_zip) THEN zip_raw::VARCHAR
            ELSE regexp_extract(regexp_replace(zip_raw::VARCHAR, $zip_decimal, ''), $zip_parts)
                .regexp_replace($zip_parts, '\1-\2').regexp_replace('-$', '-0000').lpad(10, '0')
        END AS norm_zip
    FROM $source
),

norm_prepared AS (
    SELECT * REPLACE (
        CASE WHEN regexp_matches(norm_line, $needs_preparing) THEN
            norm_line
                .regexp_replace($opening_county, 'COUNTY \1')
                .regexp_replace($care_of_head, '\1')
                .regexp_replace($care_of_tail, '')
                .regexp_replace($idle_number_sign, '\1 \2', 'g')
        ELSE norm_line END AS norm_line
    ) FROM norm_upper_cased
),

norm_line_chosen AS (
    SELECT * REPLACE (
        CASE
            WHEN norm_line = '' AND regexp_matches(norm_line2, $opens_address) THEN norm_line2
            ELSE norm_line
        END AS norm_line
    ) FROM norm_prepared
),

norm_roads_spelled AS (
    SELECT * REPLACE (
        (CASE WHEN regexp_matches(norm_line, $has_road) THEN
            norm_line
                .regexp_replace($county_word, '\1COUNTY \2')
                .regexp_replace($county_road, '\1COUNTY RD \2')
                .regexp_replace($state_word, '\1STATE \2')
                .regexp_replace($state_route, '\1STATE RTE \2')
                .regexp_replace($township_road, '\1TOWNSHIP RD \2')
                .regexp_replace($farm_road, '\1FM \2')
                .regexp_replace($numbered_road, '\1\2 \3')
        ELSE norm_line END).regexp_replace($fraction, '\1 \2') AS norm_line
    ) FROM norm_line_chosen
),

-- Units are found before cleaning, which would lose the number sign and the hyphens of an id.
norm_units_found AS (
    SELECT
        *,
        CASE
            WHEN regexp_matches(norm_line, $unit)
                THEN regexp_replace(norm_line, $unsigned_unit, '\1 # \2')
        END AS norm_with_units
    FROM norm_roads_spelled
),

norm_units_cut AS (
    SELECT
        * EXCLUDE (norm_with_units, norm_line2) REPLACE (
            coalesce(regexp_replace(norm_with_units, $unit, '', 'g').rtrim(), norm_line)
                .regexp_replace($cut_off_unit, '') AS norm_line
        ),
        coalesce(norm_with_units, regexp_replace(norm_line2, $bare_unit, '# \1')) AS norm_units
    FROM norm_units_found
),

norm_unit_chosen AS (
    SELECT
        * EXCLUDE (norm_units) REPLACE (
            CASE WHEN regexp_matches(norm_line, $hyphenated_number) THEN
                regexp_extract(norm_line, $hyphenated_number).replace('-', '')
                || regexp_replace(norm_line, $hyphenated_number, '')
            ELSE norm_line END AS norm_line
        ),
        CASE WHEN norm_units <> '' THEN
            regexp_extract_all(norm_units, $unit)
                .list_transform(lambda unit: regexp_replace(unit, $unit_floor, 'FL \1'))
                .list_transform(lambda unit: {
                    kind: coalesce($designators[regexp_extract(unit, $unit_designator)], '#'),
                    id: regexp_replace(unit, $unit_prefix, '')
                })
                .list_reverse()
                -- The NULL lets an empty list reduce to nothing.
                .list_append(NULL)
                .list_reduce(lambda kept, earlier: CASE
                    WHEN $ranks[earlier.kind] > $ranks[kept.kind] THEN earlier ELSE kept
                END)
        END AS norm_unit
    FROM norm_units_cut
),

norm_cleaned AS (
    SELECT
        * REPLACE (
            norm_clean(norm_line)
                .regexp_replace($glued_number, '\1 \2')
                .regexp_replace($split_grid, '\1\2') AS norm_line
        ),
        CASE WHEN norm_unit IS NOT NULL THEN
            coalesce($ordinals[norm_unit.id], $numbers[norm_unit.id], norm_unit.id)
                .regexp_replace($ordinal_id, '\1')
        END AS norm_unit_id
    FROM norm_unit_chosen
),

norm_shortened AS (
    SELECT * REPLACE (
        (CASE WHEN regexp_matches(norm_line, $street_word) THEN
            string_split(norm_line, ' ').list_transform(lambda word, i: coalesce(
                $street_words[word], $ordinals[word], CASE WHEN i = 1 THEN $numbers[word] END, word
            )).array_to_string(' ')
        ELSE norm_line END).regexp_replace($split_quadrant, ' \1\2') AS norm_line
    ) FROM norm_cleaned
),

norm_numbered AS (
    SELECT
        *,
        CASE WHEN regexp_matches(norm_line, $box) THEN
            regexp_extract(norm_line, $box).regexp_extract($box_id)
        END AS norm_box,
        regexp_extract(norm_line, $house_number) AS norm_number,
        regexp_extract(norm_line, $post_direction) AS norm_direction
    FROM norm_shortened
),

norm_after_number AS (
    SELECT
        *,
        CASE
            WHEN norm_box IS NOT NULL THEN NULL
            WHEN norm_number = '' THEN norm_line
            ELSE regexp_replace(norm_line, $after_number, '')
        END AS norm_street
    FROM norm_numbered
),

-- The last word before any direction, with the space that parts it from a name.
norm_last_word AS (
    SELECT
        *,
        (CASE WHEN norm_direction = '' THEN norm_street ELSE
            regexp_replace(norm_street, $post_direction, '')
        END).regexp_extract(' [^ ]+$') AS norm_last
    FROM norm_after_number
),

norm_typed AS (
    SELECT
        *,
        CASE WHEN norm_last <> '' THEN $suffixes[substr(norm_last, 2)] END AS norm_type,
        strlen(norm_last) + strlen(norm_direction) AS norm_tail,
        CASE WHEN NOT starts_with(norm_zip, '000') THEN substr(norm_zip, 1, 5) END AS norm_zip5
    FROM norm_last_word
)

SELECT
    * EXCLUDE (
        norm_line, norm_state, norm_zip, norm_zip5, norm_unit, norm_unit_id, norm_box, norm_number,
        norm_direction, norm_street, norm_last, norm_type, norm_tail
    ),
    CASE
        WHEN norm_box IS NOT NULL THEN 'PO BOX ' || norm_box
        WHEN norm_type IS NULL OR ends_with(norm_last, ' ' || norm_type) THEN norm_line
        ELSE concat(left(norm_line, -norm_tail), ' ', norm_type, norm_direction)
    END AS street_key,
    coalesce(norm_box, nullif(norm_number, '')) AS street_num,
    CASE
        WHEN norm_box IS NOT NULL THEN 'PO BOX'
        WHEN norm_type IS NULL THEN nullif(norm_street, '')
        ELSE substr(norm_street, 1, strlen(norm_street) - norm_tail)
    END AS street_name,
    norm_type AS street_type,
    norm_unit.kind || ' ' || norm_unit_id AS street_unit,
    replace(norm_unit_id, '-', '') AS street_unit_id,
    norm_box IS NOT NULL AS is_po_box,
    norm_box IS NOT NULL OR regexp_matches(norm_line, $box_tail) AS street_has_box,
    norm_box IS NULL AND regexp_matches(norm_line, $mail_only) AS is_mail_only,
    coalesce('PO BOX ' || norm_box || ' ' || norm_zip5, '') AS mail_key,
    norm_zip5 AS zip5,
    substr(norm_zip5, 1, 3) AS zip3,
    CASE
        WHEN norm_zip5 IS NULL THEN NULL
        WHEN strlen(norm_zip) = 10 AND NOT ends_with(norm_zip, '0000') THEN norm_zip
        WHEN zip_plus4_raw IS NOT NULL THEN norm_zip5 || '-'
            || nullif(regexp_extract(zip_plus4_raw::VARCHAR, $plus4, 1).lpad(4, '0'), '0000')
    END AS zip9,
    coalesce($states[norm_state], $states[replace(norm_clean(norm_state), ' ', '_')]) AS state_abb
FROM norm_typed
