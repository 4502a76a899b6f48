-- One row per line. Of a line that may name a person, or names nobody, only the amount is kept.
CREATE VIEW transfer AS
WITH judged AS (
    SELECT
        filed.*,
        recipient.shown,
        if(looks_like_placeholder_ein(ein) OR ein = filer_ein, NULL, ein) AS other_ein,
        -- An EIN or a status shows nothing: some write a charity's beside whoever took the cheque.
        shape = 'organization' AND says_organization AND NOT (
            has_person OR marks_person
            OR says_person(status) OR regexp_matches(upper(status), 'SOLE PROP')
            OR may_name_person(recipient, status, 'DISSOLUTION', city)
        ) AS is_named
    FROM filed
    JOIN recipient
        ON recipient.name_1 = if(filed.name_1 = '', person_name, filed.name_1)
        AND recipient.name_2 = filed.name_2
    JOIN signs USING (shown)
)

SELECT
    filer_ein AS ein,
    getvariable('basis') AS basis,
    if(is_named, other_ein, NULL) AS successor_ein,
    if(is_named, shown, NULL) AS successor_name,
    if(is_named, nullif(city, ''), NULL) AS successor_city,
    if(is_named, nullif(state, ''), NULL) AS successor_state,
    dollars_of(judged.amount) AS amount,
    record_key, period
FROM judged;
