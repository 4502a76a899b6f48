-- Ids are functions of the text, and a live row's end is its source's newest pin: neither is stored.
WITH newest AS (
    SELECT source, part, arg_max(release_id, seq) AS release_id, arg_max(vintage, seq) AS vintage
    FROM stored.source_vintage
    GROUP BY source, part
),

-- The IRS's zips repeat returns.
repeated AS (
    SELECT source, part, record_key
    FROM ledger.filed_return
    WHERE closed_in IS NULL
    QUALIFY part <> min(part) OVER (PARTITION BY source, record_key)
),

identified AS (
    SELECT
        *,
        if(name_raw = '', NULL, make_name_text_id(name_raw)) AS name_text_id,
        if(
            concat(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw) = '', NULL,
            make_address_text_id(street_raw, unit_raw, city_raw, state_raw, zip_raw, zip_plus4_raw)
        ) AS address_text_id,
        coalesce(stated_first, stated_last) IS NOT NULL AS has_bounds
    FROM ledger.obs
    ANTI JOIN repeated USING (source, part, record_key)
)

SELECT
    if(
        kind = 'snapshot',
        make_spell_obs_id(obs.source, ein, role, name_text_id, address_text_id, first_vintage),
        make_row_obs_id(
            obs.source, record_key,
            make_row_hash(ein, role, name_text_id, address_text_id, asserted_by, period),
            occurrence
        )
    ) AS obs_id,
    obs.source, kind, obs.part, ein, role, name_text_id, address_text_id,
    asserted_by, record_key, trace_key, period, filed_at,
    if(has_bounds, coalesce(stated_first, period::VARCHAR), first_vintage) AS first_seen,
    if(has_bounds, stated_last, coalesce(last_vintage, newest.vintage)) AS last_seen,
    CASE
        WHEN kind = 'snapshot' AND NOT has_bounds THEN 'spell'
        WHEN NOT has_bounds THEN 'period'
        WHEN kind = 'seed' THEN 'envelope'
        ELSE 'stated'
    END AS bounds_kind,
    first_release,
    coalesce(last_release, newest.release_id) AS last_release,
    if(kind = 'snapshot', NULL, closed_in) AS retracted_in
FROM identified AS obs
JOIN newest ON obs.source = newest.source AND obs.part IS NOT DISTINCT FROM newest.part
