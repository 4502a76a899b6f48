-- One row per snapshot or seed source. The newest source's row names no month, so a new month
-- leaves this table, and all that reads it, as it was.
WITH newest AS (
    SELECT source, tag, max(vintage) AS month, NULL AS seed_month
    FROM source_vintage
    WHERE kind = 'snapshot'
    GROUP BY source, tag
    UNION ALL
    SELECT source, tag, max(stated_last), max(stated_last)
    FROM registration
    WHERE closed_in IS NULL
    GROUP BY source, tag
)

SELECT
    source,
    if(month = max(month) OVER (PARTITION BY tag), '9999-12', month) AS live_until,
    seed_month
FROM newest
