-- One row per return of the tax years in hand, with those that this version withdraws.
CREATE OR REPLACE TABLE tax_return AS
WITH quota AS (
    SELECT
        *,
        scaled(headers / 1.015, 24) AS first_quota,
        -- Each version brings the two latest years half of the way to complete.
        first_quota + if(year < 2024, 0, (scaled(590000, 40) - first_quota) * (1 - 0.5 ** (getvariable('edition') - 1)))
            AS quota
    FROM national_rows
    WHERE list_contains(getvariable('years'), year)
),
queued AS (
    SELECT
        id,
        quota.*,
        -- The newest year is far from complete, and it lacks the large, who file late.
        row_number() OVER (
            PARTITION BY year
            ORDER BY if(year = 2025 AND reluctance >= 0, 1 - reluctance, reluctance)
                + 0.25 * draw(id, year), id
        ) AS arrival
    FROM filer, quota
    WHERE born // 12 <= year AND year < last_month // 12
    QUALIFY arrival <= quota
),
filed AS (
    SELECT *, unnest(if(one_in(arrival, year, 67), [false, true], [false])) AS is_amended FROM queued
)
SELECT
    id,
    year,
    grants,
    relations,
    arrival,
    is_amended,
    arrival <= first_quota AS is_in_first_edition,
    year >= 2024 AND id >= first_of('filer') AND (arrival + year) % 97 < getvariable('edition') - 1
        AND arrival <= first_quota AS is_withdrawn,
    concat('OID-', year + 1, padded(below(id, year, 1000000), 6), is_amended::INTEGER, padded(id, 7)) AS object_id
FROM filed;

-- The key columns with which every table opens.
CREATE OR REPLACE TABLE return_key AS
WITH dated AS (
    SELECT
        id,
        object_id,
        year,
        is_amended,
        ein,
        files_long_form,
        -- A few returns lie in the file of the following year.
        year - (year > 2009 AND id % 8 = 5 AND id > first_of('filer') AND one_in(arrival, year, 211))::INTEGER
            AS tax_year,
        first_day(month_no(tax_year, year_end % 12 + 1)) AS begins,
        (begins + INTERVAL 1 YEAR - INTERVAL 1 DAY)::DATE AS ends,
        least(ends + INTERVAL 100 DAY, DATE '2026-03-01')
            + to_seconds(below(id, year, 180 * 86400)) AS first_filed,
        -- Amended the same day from further west, so that the text sorts the wrong way.
        is_amended AND chance(id, 'at once', 0.4) AS is_amended_at_once,
        CASE
            WHEN is_amended_at_once THEN first_filed - INTERVAL 30 MINUTE
            WHEN is_amended THEN first_filed + INTERVAL 30 DAY
            ELSE first_filed
        END AS local_time,
        if(year < renamed_in, former_name, name) AS called,
        -- A new preparer may spell the name anew.
        mix(id, (year + id % 23) // 23) AS preparer,
        respelled(called, preparer, 0.72) AS spelling,
        cased(spelling, id) AS written,
        if(chance(id, 'narrow', 0.6), 35, 75) AS width
    FROM tax_return
    JOIN filer USING (id)
    WHERE NOT is_withdrawn
)
SELECT
    object_id,
    id,
    year,
    preparer,
    ein2(ein) AS "EIN2",
    object_id AS "OBJECTID",
    ein AS "ORG_EIN",
    line_1(written, width) AS "ORG_NAME_L1",
    line_2(written, width) AS "ORG_NAME_L2",
    is_amended::VARCHAR AS "RETURN_AMENDED_X",
    files_for_group(id)::VARCHAR AS "RETURN_GROUP_X",
    'false' AS "RETURN_PARTIAL_X",
    (ends - begins)::VARCHAR AS "RETURN_TAXPER_DAYS",
    strftime(local_time, '%Y-%m-%dT%H:%M:%S')
        || if(is_amended_at_once, '-08:00', any_of(id, 'zone', ['-05:00', '-06:00'])) AS "RETURN_TIME_STAMP",
    if(files_long_form, '990', '990EZ') AS "RETURN_TYPE",
    begins::VARCHAR AS "TAX_PERIOD_BEGIN_DATE",
    ends::VARCHAR AS "TAX_PERIOD_END_DATE",
    tax_year::VARCHAR AS "TAX_YEAR",
    'https://nccs-efile.s3.us-east-1.amazonaws.com/xml/' || object_id[5:] || '_public.xml' AS "URL",
    tax_year || 'v4.0' AS "VERSION"
FROM dated;
