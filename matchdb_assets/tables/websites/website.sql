-- One row per EIN, tag and site. An answer that holds no address gives none.
CREATE TEMP MACRO is_in(list_name, x) AS x IN (SELECT unnest(getvariable(list_name)));

-- Slips in the opening and before the ending. `//` then marks where a host starts.
CREATE TEMP MACRO tidied(text) AS regexp_replace(
    regexp_replace(lower(text), '(?:\bhttps?[:;/ ]+)?\bw{3,4}\d?[ ,./]+|\bhttps?[:;/ ]+', '//'),
    '(?: ?, ?| \. ?|\. |\.\.)(org|com|net|edu)\b', '.\1'
);

-- A marked host with spaces or other marks inside it, or any address with a space in its ending.
CREATE TEMP MACRO broken_part(text) AS coalesce(
    nullif(regexp_extract(text, '//[^/@;:(]*?\.(?:o ?r ?g|c ?o ?m|n ?e ?t|e ?d ?u)\b'), ''),
    regexp_extract(text, '\.(?:o ?r ?g|c ?o ?m|n ?e ?t|e ?d ?u)\b')
);

CREATE TEMP MACRO mended(text, part) AS if(
    regexp_matches(part, ', | (?:or|and) .*\.') AND regexp_matches(part, '\..*\.'),
    text,
    replace(text, part, regexp_replace(part, '[ _''&,]', '', 'g'))
);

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

whole AS MATERIALIZED (
    SELECT *, mended(tidy, broken_part(tidy)) AS text
    FROM (SELECT *, tidied(url_raw) AS tidy FROM spelling)
),

-- The first thing in the text that has the form of an address.
parsed AS (
    SELECT
        *,
        regexp_extract(
            text,
            '^(.*?)(@ ?)?((?:[a-z0-9][a-z0-9-]*\.)+([a-z]{2,}))\b(/[^,;(]*)?',
            ['lead', 'at', 'host', 'ending', 'path']
        ) AS url
    FROM whole
),

hosted AS (
    SELECT
        * EXCLUDE (url),
        url['at'] <> '' AS is_email,
        -- A page's name may have been typed with spaces, but not with the next remark.
        replace(regexp_replace(url.path, ' (?:or|also|-|\S*[./]\S*)(?: .*)?$', ''), ' ', '') AS path,
        if(ends_with(url.host, '.facebook.com'), 'facebook.com', url.host) AS host
    FROM parsed
    -- Two letters after a single one are initials, as in N.A. or P.O.
    WHERE (is_in('endings', url.ending) OR (strlen(url.ending) = 2 AND strlen(url.host) > 5))
        -- After any other word or mark, it may be only the tail of a host, as in `elm arts.org`.
        AND (
            url['at'] <> '' OR regexp_matches(url.lead, '(?:^\W*|//|[:;(]\s*|[,/-] )$')
            OR is_in('lead_ins', regexp_extract(url.lead, '(\w+) $', 1))
        )
        -- A host that many share, less its last letter.
        AND NOT is_in('shared_hosts', url.host || 'm') AND NOT is_in('mail_hosts', url.host || 'm')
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
