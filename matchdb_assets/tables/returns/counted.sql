-- Of a table with a row for each copy of a return, one copy of each return that still counts.
--
-- A later return replaces an earlier one of its tax year. But a group return stands beside its
-- filer's own, and a short year beside a full one or another short one. An amendment may correct
-- the dates, so it need not repeat them.
CREATE TEMP MACRO counted(copies) AS TABLE
WITH filed AS MATERIALIZED (
    SELECT
        *,
        coalesce(period_end - period_begin < 350, false) AS is_short,
        (coalesce(filed_at, '-infinity'), is_amended IS TRUE, record_key) AS lateness
    FROM query_table(copies)
    -- The IRS's own copy states the most.
    QUALIFY row_number() OVER (
        PARTITION BY ein, record_key ORDER BY source <> 'irs_xml', source, part DESC, period
    ) = 1
)
SELECT * EXCLUDE (is_short, lateness)
FROM filed
ANTI JOIN filed AS later
    ON later.ein = filed.ein
    AND later.period = filed.period
    AND (later.is_group_return IS TRUE) = (filed.is_group_return IS TRUE)
    AND later.lateness > filed.lateness
    AND CASE
        WHEN NOT filed.is_short THEN NOT later.is_short
        WHEN later.is_amended
            THEN later.period_begin <= filed.period_end AND filed.period_begin <= later.period_end
        ELSE later.period_end = filed.period_end
    END;
