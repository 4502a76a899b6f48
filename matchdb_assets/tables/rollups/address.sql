-- One row per EIN, tag, class and light keys. Filers spell a grantee's street in many ways, so an
-- observed address is told apart by the name written with it, not by its street.
WITH spelling AS (
    SELECT
        ein, tag, address_class AS cls,
        street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw,
        if(address_class = 'observed', light_key(name_raw), '') AS link_lk,
        count(*) AS n_rows,
        min(kind) AS kind,
        min(try_cast(trace_key AS INTEGER)) FILTER (statement.kind = 'cache') AS stated_rank,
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
    WHERE concat(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw) <> ''
    GROUP BY
        ein, tag, cls, street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw, link_lk
),

rolled AS MATERIALIZED (
    SELECT
        ein, tag, cls, link_lk,
        if(cls = 'observed', '', light_key(street_raw)) AS street_lk,
        light_key(city_raw) AS city_lk,
        upper(state_raw) AS state_k,
        zip_raw,
        min(struct_pack(
            is_past := listed_until IS DISTINCT FROM last_word, rarity := -n_rows,
            street_raw, unit_raw, city_raw, state_raw, zip_plus4_raw
        )) AS best,
        min(kind) AS kind,
        min(stated_rank) AS stated_rank,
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
    GROUP BY ein, tag, cls, link_lk, street_lk, city_lk, state_k, zip_raw
),

ranked AS (
    SELECT *, coalesce(stated_rank, 0) AS spell_rank FROM rolled WHERE cls <> 'recency'
    UNION ALL
    SELECT
        *,
        row_number() OVER (
            PARTITION BY ein, tag
            ORDER BY last_year DESC, n_periods DESC, street_lk, zip_raw, city_lk, state_k
        ) - 1
    FROM rolled
    WHERE cls = 'recency'
)

SELECT
    ein,
    short_id(make_address_uid(ein, tag, cls, link_lk, street_lk, city_lk, state_k, zip_raw))
        AS address_id,
    tag AS source,
    cls,
    is_last_word AND spell_rank = 0 AS is_current,
    CASE
        WHEN cls NOT IN ('mailing', 'recency') THEN cls
        WHEN is_current THEN 'mailing'
        ELSE 'historical'
    END AS variant_class,
    best.street_raw, best.unit_raw, best.city_raw,
    best.state_raw AS state, zip_raw AS zip5, best.zip_plus4_raw AS zip_plus4,
    link_lk,
    if(link_lk = '', NULL, short_id(make_name_uid(ein, tag, 'observed', link_lk))) AS name_id,
    spell_rank,
    unnest(evidence(
        kind, n_periods, n_mentions, filer_eins, first_year, last_year,
        n_spells, first_snapshot, since, until, spells
    ))
FROM ranked
