-- One row per line of a small, messy list of grantees, with the EIN that it means.
CREATE TABLE demo AS
WITH candidates AS (
    SELECT
        *,
        CASE
            WHEN affiliation = '9' THEN 'chapter'
            WHEN renamed_in(id) > 2015 AND born < month_no(2010, 1) THEN 'former name'
            WHEN length(dba) > 12 THEN 'trade name'
            WHEN n_homes > 1 AND id % 3 = 0 THEN 'old address'
            WHEN abbreviated(name) <> name THEN 'abbreviated'
            WHEN first_zip < 10000 THEN 'ZIP without its zero'
            ELSE any_of(id, 'trouble', ['none', 'none', 'typo', 'name only', 'not a nonprofit'])
        END AS trouble
    FROM org
    JOIN town USING (town_no)
    WHERE NOT is_abroad AND length(name) >= 16 AND (
        id BETWEEN first_of('filer') AND least(first_of('filer') + 2000, first_of('lapsed filer') - 1)
        OR id BETWEEN first_of('filing member') AND least(first_of('filing member') + 50, first_of('member') - 1)
    )
    QUALIFY row_number() OVER (PARTITION BY trouble ORDER BY id)
        <= CASE trouble WHEN 'none' THEN 7 WHEN 'abbreviated' THEN 4 ELSE 2 END
),
housed AS (
    SELECT
        id, ein, name, dba, trouble,
        if(trouble = 'not a nonprofit', first_hub() - id, anchor) AS anchor_used,
        if(trouble = 'old address', 1, 0) AS home,
        site_of(anchor_used, home) AS site
    FROM candidates
)
SELECT
    row_number() OVER (ORDER BY mix(id, 'shuffled')) AS row_no,
    CASE trouble
        WHEN 'former name' THEN former_name(id)
        WHEN 'trade name' THEN dba
        WHEN 'abbreviated' THEN abbreviated(without_legal_form(name))
        WHEN 'typo' THEN mistyped(name, 6)
        WHEN 'not a nonprofit' THEN company_name(id)
        ELSE any_of(id, 'form', [name, without_legal_form(name), lower(name)])
    END AS "Organization",
    CASE WHEN trouble <> 'name only' THEN street_line(site, id, id % 2) END AS "Address",
    CASE WHEN trouble <> 'name only' THEN city END AS "City",
    CASE WHEN trouble <> 'name only' THEN state END AS "State",
    CASE WHEN trouble <> 'name only' THEN ltrim(zip5(site, first_zip, n_zips), '0') END AS "ZIP",
    500 * (1 + below(id, 'amount', 80)) AS "Amount",
    CASE WHEN trouble <> 'not a nonprofit' THEN ein END AS true_ein,
    trouble
FROM housed
JOIN town ON town_no = town_of(anchor_used, home);
