-- One row per EIN, tag, role and light key.
-- Materialized, or the test of the light key would be moved onto every statement.
WITH spelling AS MATERIALIZED (
    SELECT
        ein, tag, role, name_raw, light_key(name_raw) AS name_lk,
        count(*) AS n_rows,
        min(kind) AS kind,
        bool_or(address_class = 'recency') AS is_by_recency,
        bit_or(year_bit(year)) AS years,
        min(year) AS first_year,
        max(year) AS last_year,
        count(*) FILTER (is_counted_mention) AS n_mentions,
        list(asserted_by) FILTER (is_counted_mention AND asserted_by IS NOT NULL) AS filers,
        list(spell(since, until)) FILTER (is_listing) AS spells,
        count(*) FILTER (statement.kind = 'snapshot') AS n_spells,
        min(since) FILTER (statement.kind = 'snapshot') AS first_snapshot,
        min(since) AS since,
        max(until) AS until,
        max(held_until) FILTER (is_listing) AS listed_until
    FROM statement
    WHERE name_raw <> ''
    GROUP BY ein, tag, role, name_raw
),

rolled AS MATERIALIZED (
    SELECT
        ein, tag, role, name_lk,
        arg_min(name_raw, (listed_until IS DISTINCT FROM last_word, -n_rows, name_raw)) AS name_raw,
        min(kind) AS kind,
        bool_or(is_by_recency) AS is_by_recency,
        coalesce(bit_count(bit_or(years)), 0) AS n_periods,
        min(first_year) AS first_year,
        max(last_year) AS last_year,
        sum(n_mentions) AS n_mentions,
        list_sort(list_distinct(flatten(list(filers) FILTER (filers IS NOT NULL)))) AS filer_eins,
        list_sort(flatten(list(spells) FILTER (spells IS NOT NULL))) AS spells,
        sum(n_spells) AS n_spells,
        min(first_snapshot) AS first_snapshot,
        min(since) AS since,
        max(until) AS until,
        coalesce(max(listed_until) = any_value(last_word), true) AS is_last_word
    FROM spelling
    LEFT JOIN last_word USING (ein, tag)
    WHERE name_lk <> ''
    GROUP BY ein, tag, role, name_lk
),

latest_return AS (
    SELECT ein, tag, role, max(last_year) AS latest_year
    FROM rolled
    WHERE is_by_recency AND role = 'legal'
    GROUP BY ein, tag, role
)

SELECT
    ein,
    short_id(make_name_uid(ein, tag, role, name_lk)) AS name_id,
    tag AS source,
    role,
    is_last_word AND coalesce(rolled.last_year = latest_year, true) AS is_current,
    if(NOT is_current AND role IN ('legal', 'dba'), 'former', role) AS variant_class,
    name_raw,
    unnest(evidence(
        kind, n_periods, n_mentions, filer_eins, first_year, last_year,
        n_spells, first_snapshot, since, until, spells
    ))
FROM rolled
LEFT JOIN latest_return USING (ein, tag, role)
-- A second line without a letter is a chapter's number. Once replaced, it is no former name.
WHERE is_current OR role <> 'dba' OR regexp_matches(name_lk, '[A-Z]')
