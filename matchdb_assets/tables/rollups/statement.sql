-- What both rollups read: unretracted observations of known EINs, with their dates.
CREATE TEMP VIEW statement AS
SELECT
    obs.*,
    kind IN ('snapshot', 'seed') AS is_listing,
    listed_until(kind, last_vintage, stated_last, live_until, seed_month) AS held_until,
    -- A snapshot's row that has tax years is dated by them, however long the file has held it.
    if(kind = 'snapshot', coalesce(period::VARCHAR, first_vintage), stated_first) AS since,
    if(kind = 'snapshot' AND stated_last IS NOT NULL, greatest(stated_last, since), held_until)
        AS until,
    if(kind IN ('series', 'mentions') AND since IS NULL AND until IS NULL, period, NULL) AS year,
    kind = 'mentions' AND superseded_return.ein IS NULL AS is_counted_mention
FROM obs
LEFT JOIN horizon USING (source)
LEFT JOIN superseded_return USING (ein, source, record_key)
ANTI JOIN repeated_return USING (ein, tag, source, part, record_key)
SEMI JOIN entity USING (ein)
WHERE kind = 'snapshot' OR closed_in IS NULL;

-- A value is current if it stood when its source last spoke of the EIN. So an organization that
-- has left the source keeps its last values.
CREATE TEMP VIEW last_word AS
SELECT ein, tag, max(held_until) AS last_word
FROM statement
WHERE kind IN ('snapshot', 'seed')
GROUP BY ein, tag;

-- Sets of years are bit masks, which merge far faster than lists.
CREATE TEMP MACRO year_bit(year) AS 1::BIGINT << (abs(year) % 62);

CREATE TEMP MACRO support(kind, n_mentions, n_periods, n_spells) AS CASE kind
    WHEN 'mentions' THEN n_mentions WHEN 'series' THEN n_periods WHEN 'snapshot' THEN n_spells
END;

-- The counts and dates that a name and an address both have.
CREATE TEMP MACRO evidence(
    kind, periods, mentions, filers, first_period, last_period,
    snapshots, first_snapshot, since, until, runs
) AS struct_pack(
    n_obs := support(kind, mentions, periods, snapshots),
    n_periods := periods,
    n_mentions := mentions,
    n_spells := snapshots,
    n_corroborators := len(filers),
    filer_eins := filers,
    first_year := coalesce(first_period, left(first_snapshot, 4)::INTEGER),
    last_year := coalesce(
        last_period, if(snapshots = 0, NULL, left(nullif(until, '9999-12'), 4)::INTEGER)
    ),
    first_vintage := coalesce(first_period::VARCHAR, since),
    last_vintage := coalesce(last_period::VARCHAR, nullif(until, '9999-12')),
    spells := if(len(runs) > 1, runs, NULL),
    is_open := until IS NOT DISTINCT FROM '9999-12'
);
