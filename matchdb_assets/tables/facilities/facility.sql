-- One row per host, evidence, light key and ZIP, from the returns that count.
WITH merged AS (
    SELECT
        ein, evidence, light_key(name_raw) AS name_lk, zip_raw AS zip5,
        min(period) AS first_year,
        unnest(max(struct_pack(
            last_year := period, object_id := record_key, name_raw, street_raw, city_raw,
            state := state_raw, own_ein, source
        )))
    FROM facility_filed
    ANTI JOIN (SELECT ein AS asserted_by, record_key FROM replaced_return)
        USING (asserted_by, record_key)
    WHERE closed_in IS NULL
    GROUP BY ein, evidence, name_lk, zip5
)

SELECT
    *,
    CASE
        -- Its name is then that EIN's, and not its host's.
        WHEN own_ein IN (SELECT ein FROM entity WHERE layer = 'bmf_active') THEN 'listed'
        -- COMMUNITY HOSPITAL may well be a hospital's whole name.
        WHEN evidence <> 'schedule_h_hospital' AND (
            name_lk = light_key(city_raw) OR list_has_all(
                [rtrim(word, 'S') FOR word IN getvariable('generic')],
                [rtrim(word, 'S') FOR word IN regexp_extract_all(name_lk, '[A-Z]{2,}')]
            )
        ) THEN 'generic'
    END AS guard
FROM merged
WHERE name_lk <> ''
