-- One row per EIN: as the newest BMF that lists it has it, else in the best layer of its sources.
WITH listing AS (
    SELECT
        *,
        coalesce(stated_first, first_vintage) AS since,
        listed_until(kind, last_vintage, stated_last, live_until, seed_month) AS until
    FROM registration
    JOIN horizon USING (source)
    WHERE kind = 'snapshot' OR closed_in IS NULL
),

listed AS (
    SELECT
        ein,
        max(until) IS NOT DISTINCT FROM '9999-12' AS active,
        min(since) AS first_vintage,
        nullif(max(until), '9999-12') AS last_vintage,
        max(stated_vintages) AS n_seed_vintages,
        if(count(*) > 1, list_sort(list(spell(since, until))), NULL) AS spells,
        -- The attributes are in the ordering only to settle an EIN listed twice.
        max(struct_pack(
            month := coalesce(until, ''), since,
            ruling_date, bmf_source, status_code, subsection, foundation_code, affiliation_code,
            group_exemption_number, ntee_code_raw
        )) AS newest
    FROM listing
    GROUP BY ein
),

unlisted AS (
    SELECT ein, getvariable('layers')[min(list_position(getvariable('layers'), layer))] AS layer
    FROM (SELECT DISTINCT ein, layer FROM obs WHERE kind = 'snapshot' OR closed_in IS NULL)
    ANTI JOIN listed USING (ein)
    GROUP BY ein
)

SELECT * EXCLUDE (newest), if(active, 'bmf_active', 'bmf_inactive') AS layer, unnest(newest)
FROM listed
UNION ALL BY NAME
SELECT ein, layer, false AS active FROM unlisted
