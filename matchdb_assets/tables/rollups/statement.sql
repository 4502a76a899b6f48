-- What both rollups read: unretracted observations of known EINs. Each has the counts and dates of
-- a group of one. Sets of years are bit masks and lists are text, since those merge far faster.
CREATE TEMP VIEW statement AS
SELECT
    ein, tag, role, address_class, COLUMNS('_raw$'), kind, since, until,
    1 AS n_rows,
    address_class = 'recency' AS is_by_recency,
    if(kind = 'cache', try_cast(trace_key AS INTEGER), NULL) AS stated_rank,
    1::BIGINT << (abs(year) % 62) AS years,
    year AS first_period,
    year AS last_period,
    is_counted_mention::INTEGER AS n_mentions,
    if(is_counted_mention, asserted_by, NULL) AS filers,
    (kind = 'snapshot')::INTEGER AS n_spells,
    if(kind = 'snapshot', since, NULL) AS first_snapshot,
    if(is_listing, held_until, NULL) AS listed_until,
    if(is_listing, concat(since, '~', until), NULL) AS runs
FROM (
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
    WHERE kind = 'snapshot' OR closed_in IS NULL
);

-- A value is current if it stood when its source last spoke of the EIN. So an organization that
-- has left the source keeps its last values. Only one with an ended spell can have left.
CREATE TEMP VIEW left_after AS
SELECT ein, tag, max(until) AS left_after
FROM listings_of('obs')
SEMI JOIN (FROM listings_of('obs') WHERE until <> '9999-12') USING (ein, tag)
GROUP BY ein, tag
HAVING left_after <> '9999-12';

-- One row per EIN, tag and value of the columns `keys`.
CREATE TEMP MACRO merged(parts, keys) AS TABLE
SELECT
    ein, tag, COLUMNS(keys),
    min(COLUMNS('^(kind|stated_rank|first_period|first_snapshot|since|best)$')) AS '\0',
    max(COLUMNS('^(is_by_recency|last_period|until|listed_until|last_word)$')) AS '\0',
    sum(COLUMNS('^n_'))::INTEGER AS '\0',
    bit_or(years) AS years,
    string_agg(COLUMNS('^(filers|runs)$')) AS '\0'
FROM query_table(parts)
GROUP BY ALL;

CREATE TEMP MACRO spellings_of(statements, spelled) AS TABLE
SELECT * EXCLUDE (left_after), coalesce(left_after, '9999-12') AS last_word
FROM merged(statements, spelled)
LEFT JOIN left_after USING (ein, tag);

-- One row per EIN, tag and value of the columns `keys`, with the counts and dates that a name and
-- an address both have. Its `text` is that of the current spelling, else of the commonest.
CREATE TEMP MACRO rolled_up(spellings, keys) AS TABLE
WITH hashed AS NOT MATERIALIZED (
    SELECT *, hash(ein, tag, *COLUMNS(keys)) AS hashed FROM query_table(spellings)
),

-- Most have one spelling, and need no further merging.
respelled AS MATERIALIZED (SELECT hashed FROM hashed GROUP BY ALL HAVING count(*) > 1),

ranked AS (
    SELECT *, struct_pack(
        is_past := listed_until IS DISTINCT FROM last_word, rarity := -n_rows, text
    ) AS best
    FROM hashed
    SEMI JOIN respelled USING (hashed)
)

SELECT
    ein, tag, COLUMNS(keys), text, stated_rank, last_period, n_mentions, n_spells,
    tag AS source,
    coalesce(listed_until = last_word, true) AS is_last_word,
    coalesce(bit_count(years), 0) AS n_periods,
    CASE kind
        WHEN 'mentions' THEN n_mentions WHEN 'series' THEN n_periods WHEN 'snapshot' THEN n_spells
    END AS n_obs,
    if(filers IS NULL, NULL, list_sort(list_distinct(string_split(filers, ',')))) AS filer_eins,
    len(filer_eins) AS n_corroborators,
    coalesce(first_period, left(first_snapshot, 4)::INTEGER) AS first_year,
    coalesce(last_period, if(n_spells = 0, NULL, left(nullif(until, '9999-12'), 4)::INTEGER))
        AS last_year,
    coalesce(first_period::VARCHAR, since) AS first_vintage,
    coalesce(last_period::VARCHAR, nullif(until, '9999-12')) AS last_vintage,
    CASE WHEN contains(runs, ',') THEN list_sort([
        spell(nullif(split_part(run, '~', 1), ''), nullif(split_part(run, '~', 2), ''))
        FOR run IN string_split(runs, ',')
    ]) END AS spells,
    until IS NOT DISTINCT FROM '9999-12' AS is_open
FROM (
    SELECT * EXCLUDE (best), best.text AS text FROM merged('ranked', keys)
    UNION ALL BY NAME
    FROM hashed ANTI JOIN respelled USING (hashed)
);
