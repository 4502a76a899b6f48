-- One row per line: the kind of its recipient unless a match says otherwise, and what to match.
WITH read AS MATERIALIZED (
    SELECT
        counted_line.* REPLACE (
            -- Filers write 99-9999999 or zeros for none. A few low EINs are real.
            CASE WHEN NOT looks_like_placeholder_ein(stated_ein)
                OR stated_ein BETWEEN 'EIN-00-0100000' AND 'EIN-00-0999999' THEN stated_ein
            END AS stated_ein,
            coalesce(street_shown.shown, street) AS street,
            coalesce(purpose_shown.shown, purpose) AS purpose
        ),
        shape, recipient.shown AS name, asked, has_person,
        regexp_matches(upper(status), '^(I|IND|INDIV.*|STUDENT.*|PERSON.*)$') AS is_said_person,
        regexp_matches(upper(status), '^(PC|PF|POF|EOF|SO\b)|501|509|170|\(C\)|PUBLIC|CHARI|EXEMPT|PROFIT'
            || '|GOV|CHURCH|SCHOOL|FOUNDATION|ORG') AS is_said_charity
    FROM counted_line
    JOIN recipient USING (name_1, name_2)
    LEFT JOIN street_shown ON street = street_shown.written
    LEFT JOIN purpose_shown ON purpose = purpose_shown.written
),

habit AS (
    SELECT
        ein, object_id,
        count_if(shape = 'personal') > 0.3 * count(*) AS pays_persons,
        -- Some software puts every name in the field for persons.
        count_if(is_in_person_field AND shape = 'organization')
            > count_if(is_in_person_field AND shape = 'personal') AS misuses_person_field
    FROM read
    GROUP BY ein, object_id
),

presumed AS (
    SELECT
        *,
        is_said_person OR pays_persons OR (is_in_person_field AND NOT misuses_person_field)
            AS is_among_persons,
        CASE
            WHEN stated_ein IS NOT NULL THEN false
            WHEN shape = 'personal' THEN true
            WHEN shape = 'organization' THEN has_person AND is_among_persons
            WHEN shape = 'placeholder' THEN false
            ELSE is_among_persons OR (NOT is_said_charity AND (
                shape = 'near' OR (is_in_person_field AND len(string_split(name, ' ')) IN (2, 3))
            ))
        END AS is_person,
        CASE
            WHEN is_person THEN 'person'
            WHEN country <> '' THEN 'foreign'
            WHEN shape = 'placeholder' AND stated_ein IS NULL THEN 'placeholder'
            ELSE 'organization'
        END AS kind,
        -- ANN LEE must not be taken for the fund that bears her name.
        asked <> '' AND country = '' AND (
            NOT is_person OR is_said_charity OR shape IN ('organization', 'doubtful')
            OR (shape = 'near' AND NOT is_among_persons)
        ) AS is_asked,
        CASE WHEN is_person THEN list_has_any(
            [w FOR w IN string_split(light_key(name_1 || ' ' || name_2), ' ') IF strlen(w) > 1],
            string_split(light_key(purpose), ' ')
        ) END AS purpose_has_name
    FROM read
    JOIN habit USING (ein, object_id)
)

SELECT
    * REPLACE (if(purpose_has_name, '', purpose) AS purpose),
    ein AS funder_ein,
    CASE WHEN is_asked THEN short_id(md5(concat_ws(
        chr(31), asked, street, city, state, zip, coalesce(stated_ein, '')
    ))) END AS query_id
FROM presumed
