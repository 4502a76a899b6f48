-- Of a year or a month. What is undated counts.
CREATE TEMP MACRO is_by_then(period) AS
    coalesce(period::VARCHAR <= getvariable('as_of')::VARCHAR, true);

-- The BMF's months on either side of `as_of`.
CREATE TEMP MACRO around() AS TABLE
SELECT
    max(vintage) FILTER (vintage <= as_of) AS month_before,
    min(vintage) FILTER (vintage >= as_of) AS month_after
FROM (
    SELECT vintage FROM stored.source_vintage WHERE tag = 'bmf' AND kind = 'snapshot'
    UNION ALL
    -- A seed speaks for every month up to its last.
    SELECT least(seed_month, getvariable('as_of')::VARCHAR)
    FROM stored.horizon WHERE seed_month IS NOT NULL
), (SELECT getvariable('as_of')::VARCHAR AS as_of);

-- Per tag, the month that speaks for `as_of`: its last snapshot by then, or else `as_of` itself.
-- A tag that only an archive carries has no row.
-- An e-Postcard speaks for its tax year, whenever it was pinned.
CREATE TEMP TABLE speaking_month AS
SELECT
    tag AS source,
    coalesce(
        max(vintage) FILTER (
            kind = 'snapshot' AND tag <> 'e_postcard' AND vintage <= getvariable('as_of')::VARCHAR
            AND vintage > coalesce((SELECT max(seed_month) FROM stored.horizon), '')
        ),
        getvariable('as_of')::VARCHAR
    ) AS month
FROM stored.source_vintage
GROUP BY tag;

-- The last month, up to `month`, in which a row stood; NULL if it began later.
CREATE TEMP MACRO stood_until(month, first_vintage, last_vintage, spells) AS list_max([
    least(month, coalesce(if(strlen(run.until) = 4, run.until || '-12', run.until), month))
    FOR run IN coalesce(spells, [{'since': first_vintage, 'until': last_vintage}])
    IF run.since <= month
]);

-- The wanted names or addresses, each with that month for when its source last spoke.
CREATE TEMP MACRO dated(rolled) AS TABLE
SELECT
    *,
    stood_until(
        coalesce(month, getvariable('as_of')::VARCHAR),
        first_vintage, if(is_open, NULL, last_vintage), spells
    ) AS stood
FROM query_table(rolled)
LEFT JOIN speaking_month USING (source)
WHERE is_wanted(ein);

CREATE TEMP MACRO is_listed_in(month, first_vintage, last_vintage, spells) AS
    CASE WHEN month IS NOT NULL THEN
        stood_until(month, first_vintage, last_vintage, spells) IS NOT DISTINCT FROM month
    END;
