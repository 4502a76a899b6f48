-- One row per line that names a facility, and no person.
CREATE VIEW facility_filed AS
WITH listed AS (
    SELECT
        * REPLACE (unnumbered(name_1) AS name_1),
        if(looks_like_placeholder_ein(ein) OR ein = filer_ein, NULL, ein) AS other_ein,
        getvariable('evidence') AS evidence,
        -- A group return gives the EIN of the member that runs each hospital.
        evidence = 'schedule_h_hospital' AS is_hospital,
        NOT is_abroad(country) AS is_at_home
    FROM filed
)

SELECT
    if(is_hospital, coalesce(other_ein, filer_ein), filer_ein) AS ein,
    recipient.shown AS name_raw,
    if(is_at_home, coalesce(street_shown.shown, street), '') AS street_raw,
    if(is_at_home, city, '') AS city_raw,
    if(is_at_home, upper(state), '') AS state_raw,
    if(is_at_home, zip5_of(zip), '') AS zip_raw,
    if(is_hospital, NULL, other_ein) AS own_ein,
    filer_ein AS asserted_by,
    evidence, record_key, period
FROM listed
JOIN recipient USING (name_1, name_2)
JOIN signs USING (shown)
LEFT JOIN street_shown ON street = written
WHERE shape <> 'placeholder' AND CASE
    -- A hospital may be called after someone.
    WHEN is_hospital AND says_organization THEN true
    WHEN shape = 'personal' OR has_person OR marks_person THEN false
    ELSE says_organization OR light_key(recipient.shown) = light_key(city)
        -- It takes two words to name a person: CASPER PULMONARY names nobody.
        OR ((says_service OR is_hospital) AND n_besides_town(other_words, city) < 2)
END;
