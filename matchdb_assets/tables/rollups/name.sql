-- One row per EIN, tag, role and light key.
WITH named AS (FROM statement WHERE name_raw <> ''),

-- Materialized, or the test of the light key would be moved onto every statement.
spelling AS MATERIALIZED (
    SELECT * RENAME (name_raw AS text), light_key(name_raw) AS name_lk
    FROM spellings_of('named', ['role', 'name_raw'])
),

keyed AS NOT MATERIALIZED (FROM spelling WHERE name_lk <> ''),

latest_return AS (
    SELECT ein, tag, role, max(last_period) AS latest_year
    FROM keyed
    WHERE is_by_recency AND role = 'legal'
    GROUP BY ein, tag, role
)

SELECT
    rolled.* RENAME (text AS name_raw),
    short_id(make_name_uid(ein, tag, role, name_lk)) AS name_id,
    is_last_word AND coalesce(last_period = latest_year, true) AS is_current,
    if(NOT is_current AND role IN ('legal', 'dba'), 'former', role) AS variant_class
FROM rolled_up('keyed', ['role', 'name_lk']) AS rolled
LEFT JOIN latest_return USING (ein, tag, role)
-- A second line without a letter is a chapter's number. Once replaced, it is no former name.
WHERE is_current OR role <> 'dba' OR regexp_matches(name_lk, '[A-Z]')
