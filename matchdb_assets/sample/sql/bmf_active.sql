-- One row per organization in the BMF of 2026-01.
WITH housed AS (
    SELECT
        org.* EXCLUDE (town_no) REPLACE (
            if(one_in(id, 'renamed lately', 173), irs_style(former_name(id), 70), legal) AS legal
        ),
        home_at(month_no(2026, 1), last_month, stay, n_homes) AS home
    FROM org
    WHERE layer IN ('bmf_active', 'bmf_inactive') AND month_no(2026, 1) BETWEEN born AND last_month
),
listed AS (
    SELECT *, site_of(anchor, home) AS site, true AS has_street
    FROM housed
    JOIN town ON town_no = town_of(anchor, home)
)
SELECT
    * EXCLUDE (id, "EIN2"),
    org_addr_state AS org_addr_state_raw,
    org_addr_zip5 || '-' || org_addr_zip4 AS org_addr_zip_raw
FROM nccs_bmf(listed)
ORDER BY ein
