-- One row per EIN, tag and site. An answer that holds no address gives none.
CREATE TEMP MACRO is_in(list_name, x) AS x IN (SELECT unnest(getvariable(list_name)));

WITH spelling AS (
    SELECT
        ein, tag, url_raw,
        bit_or(1::BIGINT << (period % 62)) AS years,
        min(period) AS first_year,
        max(period) AS last_year
    FROM web_address
    WHERE kind = 'snapshot' OR closed_in IS NULL
    GROUP BY ALL
),

-- The first thing in the text that has the form of an address, once the common slips are undone.
parsed AS (
    SELECT
        *,
        regexp_extract(
            regexp_replace(
                regexp_replace(lower(url_raw), '\bw{3,4}\d?[ ,.]+', ' '),
                '(?: ?, ?| \. ?|\. |\.\.)(org|com|net|edu)\b', '.\1'
            ),
            '(@ ?)?((?:[a-z0-9][a-z0-9-]*\.)+([a-z]{2,}))\b(/[^ ,;]*)?',
            ['at', 'host', 'ending', 'path']
        ) AS url
    FROM spelling
),

hosted AS (
    SELECT
        * EXCLUDE (url),
        url['at'] <> '' AS is_email,
        url.path,
        if(ends_with(url.host, '.facebook.com'), 'facebook.com', url.host) AS host
    FROM parsed
    -- Two letters after a single one are initials, as in N.A. or P.O.
    WHERE is_in('endings', url.ending) OR (strlen(url.ending) = 2 AND strlen(url.host) > 5)
),

keyed AS (
    SELECT
        *,
        if(is_email, 'email_domain', 'website') AS site_kind,
        CASE
            WHEN NOT is_in('shared_hosts', host) THEN host
            WHEN is_email THEN NULL
            WHEN starts_with(path, '/profile.php')
                THEN host || '/' || nullif(regexp_extract(path, 'id=(\d+)', 1), '')
            ELSE host || '/' || nullif(array_to_string([
                part FOR part IN string_split(regexp_extract(path, '^[^?#]*'), '/')
                IF part NOT IN ('', 'home', 'about') AND NOT starts_with(part, 'index.')
                    AND NOT list_contains(getvariable('path_words'), part)
            ][:2], '/'), '')
        END AS site_key
    FROM hosted
    WHERE NOT is_in('mail_hosts', host) AND NOT is_in('no_site', host)
        AND NOT ends_with(host, '.rr.com')
)

SELECT
    ein, site_kind AS kind, site_key, tag AS source,
    arg_max(url_raw, (coalesce(last_year, 0), url_raw)) AS url_raw,
    coalesce(bit_count(bit_or(years)), 1) AS n_obs,
    min(first_year) AS first_year,
    max(last_year) AS last_year
FROM keyed
WHERE site_key IS NOT NULL
GROUP BY ein, site_kind, site_key, tag
