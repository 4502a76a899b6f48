-- One row per company that a member of a system lists on Schedule R Part I, III or IV, or per
-- affiliate on Schedule C. $known of them are organizations of the nation.
WITH weighted AS (
    SELECT
        tax_return.*,
        head,
        if(year < $first_year, 0, scaled(in_step(relations, $national_rows), 2)) AS n_rows,
        if(system_size > 6 OR chance(head, $label, 0.15), system_size, 0) AS weight
    FROM tax_return
    JOIN system USING (id)
),
listed AS (
    SELECT
        object_id, line, head,
        mix(mix(mix(head, $label), line), (year + line) // 25) AS company,
        CASE WHEN chance(company, 'known', $known) THEN below(company, 'which', first_of('lapsed')) END AS meant
    FROM dealt(weighted)
)
SELECT
    object_id,
    line,
    org.ein AS true_ein,
    CASE WHEN meant IS NULL AND chance(company, 'no ein', 0.1) THEN 'no_ein' END AS true_error,
    CASE WHEN true_error IS NULL THEN coalesce(org.ein, outside_ein(company)) END AS "EIN",
    upper(coalesce(org.name, company_name(company))) AS "NAME_L1",
    upper(street(company, 0)) AS "ADDR_L1",
    unit(company, company, 0) AS "ADDR_L2",
    upper(city) AS "ADDR_CITY",
    state AS "ADDR_STATE",
    zip5(company, first_zip, n_zips) AS "ADDR_ZIP",
    upper(favourite(company, 'activity', 'cause', 5)) AS "PRIMARY_ACT",
    below(company, 'assets', 50000000)::VARCHAR AS "ASSET_EOY"
FROM listed
LEFT JOIN org ON org.id = meant
JOIN town ON town.town_no = town_of(listed.head, 0)
