-- One row per change. What the first month on record holds is where the history starts, and no change.
CREATE TEMP MACRO spells_of(fact) AS TABLE
-- A seed has only an organization's last values.
SELECT *, if(kind = 'snapshot', first_vintage, stated_last) AS since FROM listings_of(fact);

-- Each `value` of an EIN beside the one before it. Most EINs have had only one.
CREATE TEMP MACRO successions(spells) AS TABLE
SELECT
    ein, since AS month, lag(value) OVER by_time AS was, value AS now,
    nullif(lag(until) OVER by_time, '9999-12') AS month_before
FROM query_table(spells)
SEMI JOIN (SELECT ein FROM query_table(spells) GROUP BY ein HAVING count(*) > 1) USING (ein)
WHERE value IS NOT NULL
WINDOW by_time AS (PARTITION BY ein ORDER BY since, until, value)
-- Two values at once are an EIN that is listed twice. A month may have two postings, though.
QUALIFY lag(since) OVER by_time < since
    OR (lag(until) OVER by_time = since AND since < until);

-- The runs of months of the names or addresses of those who have had several.
CREATE TEMP MACRO runs_of(rolled) AS TABLE
SELECT ein, value, run.since, coalesce(run.until, '9999-12') AS until
FROM (
    SELECT ein, value, unnest(coalesce(spells, [spell(first_vintage, last_vintage)])) AS run
    FROM query_table(rolled)
);

CREATE TEMP TABLE listing AS
SELECT
    ein, source, first_seq, last_seq, closed_in, closed_vintage, since, until, is_newly_covered,
    coalesce(stated_first, since) AS listed_since,
    type_value(org_type_of(subsection, foundation_code), foundation_code) AS value
FROM spells_of('registration');

CREATE TEMP VIEW gifts AS
SELECT ein, since, until, deductibility_in_words(deductibility_code <> '2') AS value
FROM spells_of('tax_terms');

CREATE TEMP TABLE legal_name AS
WITH renamed AS (
    FROM (FROM name WHERE role = 'legal')
    SEMI JOIN (FROM name WHERE role = 'legal' AND NOT is_current) USING (ein)
)

SELECT ein, spells, first_vintage, last_vintage, name_value(name_raw, name_full) AS value
FROM ($keyed_names);

CREATE TEMP TABLE mailing_address AS
WITH moved AS (
    SELECT * RENAME (state AS state_raw, zip5 AS zip_raw, zip_plus4 AS zip_plus4_raw)
    FROM address
    SEMI JOIN (FROM address WHERE NOT is_current) USING (ein)
)

SELECT
    ein, spells, first_vintage, last_vintage,
    address_value(street_raw, city_raw, state_raw, zip_raw, street_key, street_name) AS value
FROM ($keyed_addresses);

-- Where there is no ledger, the history is left empty, since a part would pass for the whole.
CREATE TEMP VIEW names AS FROM runs_of('legal_name') SEMI JOIN listing USING (ein);
CREATE TEMP VIEW addresses AS FROM runs_of('mailing_address') SEMI JOIN listing USING (ein);

-- A listing goes on in its source's next month, or in another source that takes over.
WITH joined AS (
    SELECT
        *,
        max(ending) OVER (by_time ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS ending_before,
        struct_extract(ending_before, 'until') AS until_before,
        listed_since <= until_before
            OR (lag(source) OVER by_time = source AND lag(last_seq) OVER by_time + 1 = first_seq)
            OR (first_seq = 1 AND lag(closed_in) OVER by_time IS NULL AND until_before IS NOT NULL
                AND lag(is_last_month) OVER by_time) AS goes_on
    FROM (
        SELECT
            listing.*, until = live_until AS is_last_month,
            {'until': until, 'month': closed_vintage} AS ending
        FROM listing
        JOIN horizon USING (source)
        -- Those who have been listed all along are most, and have nothing to tell.
        SEMI JOIN (FROM listing WHERE first_seq > 1 OR until < '9999-12') USING (ein)
    )
    WINDOW by_time AS (PARTITION BY ein ORDER BY listed_since, until, source, first_seq, value)
),

-- The revocation list is dated by its postings. It does not say when it gained a reinstatement.
revocation AS (
    SELECT
        ein, event, event_date,
        greatest(
            strftime(max(event_date) FILTER (event <> 'reinstated') OVER one, '%Y-%m'),
            if(event = 'reinstated', strftime(event_date, '%Y-%m'), NULL),
            if(
                first_seq = 1 OR (is_newly_covered AND first_seq = min(first_seq) OVER one),
                NULL,
                regexp_extract(first_vintage, '\d{4}-\d\d')
            )
        ) AS month
    FROM notice
    WHERE closed_in IS NULL AND revocation_date IS NOT NULL
    WINDOW one AS (PARTITION BY ein, revocation_date)
)

SELECT
    ein, listed_since AS month, 'added' AS change,
    if(until_before IS NULL, NULL, 'no longer listed') AS was, 'listed' AS now,
    NULL AS month_before, NULL AS effective_date
FROM joined
WHERE goes_on IS NOT TRUE
    AND (until_before IS NOT NULL OR (first_seq > 1 AND is_newly_covered IS NOT TRUE))
UNION ALL
SELECT ein, ending.month, 'gone', 'listed', 'no longer listed', ending.until, NULL
FROM (
    SELECT ein, ending_before AS ending FROM joined WHERE goes_on IS NOT TRUE
    UNION ALL
    SELECT ein, max(ending) FROM joined GROUP BY ein
)
WHERE ending.until < '9999-12'
UNION ALL
SELECT
    ein, min(month), event, if(event = 'revoked', NULL, 'revoked'),
    if(event = 'revoked', 'revoked', 'recognized again'), NULL, event_date
FROM revocation
WHERE event IN ('revoked', 'reinstated')
GROUP BY ein, event, event_date
UNION ALL
SELECT ein, month, 'changed type', type_beside(was, now), type_beside(now, was), month_before, NULL
FROM successions('listing') WHERE type_beside(was, now) <> type_beside(now, was)
UNION ALL
SELECT ein, month, 'changed deductibility', was, now, month_before, NULL
FROM successions('gifts') WHERE was <> now
UNION ALL
SELECT ein, month, 'renamed', was.text, now.text, month_before, NULL
FROM successions('names') WHERE is_new_name(was, now)
UNION ALL
SELECT ein, month, 'moved', was.text, now.text, month_before, NULL
FROM successions('addresses') WHERE is_move(was, now)
