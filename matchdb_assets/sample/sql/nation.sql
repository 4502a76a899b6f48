-- The organizations that every source describes.

-- One row per cohort, each a run of ids. Filers are one run, largest first; so are group members.
CREATE TABLE cohort AS
WITH national (position, cohort, layer, n, at_least) AS (
    VALUES
        (1, 'central', 'bmf_active', 3700, 6),
        (2, 'filer', 'bmf_active', 620000, 60),
        (3, 'lapsed filer', 'bmf_inactive', 165000, 10),
        (4, 'unlisted filer', 'filer_only', 12000, 4),
        (5, 'filing member', 'bmf_active', 25000, 4),
        (6, 'member', 'bmf_active', 375000, 80),
        (7, 'lapsed member', 'bmf_inactive', 47000, 4),
        (8, 'small', 'bmf_active', 951130, 60),
        (9, 'lapsed', 'bmf_inactive', 1511367, 60),
        -- Governments and churches, known only if a grantmaker names them; about a fifth never are.
        (10, 'grantee', 'filer_only', 380000, 20),
        (11, 'revoked', 'revoked_only', 133572, 4),
        (12, 'postcard', 'postcard_only', 73503, 4),
        (13, 'approved', 'approved_only', 12581, 4)
),
sized AS (
    SELECT position, cohort, layer, scaled(n, at_least) AS n FROM national
    UNION ALL
    SELECT 14, 'newcomer', 'bmf_active', scaled(19100, 2) * getvariable('months')
)
SELECT cohort, layer, n, (sum(n) OVER (ORDER BY position) - n)::BIGINT AS first_id FROM sized;

SET VARIABLE first_id = (SELECT map(list(cohort), list(first_id)) FROM cohort);
CREATE MACRO first_of(cohort) AS getvariable('first_id')[cohort];

-- The unified BMF's month, at which every history ends and the simulated months begin.
CREATE MACRO present() AS month_no(2026, 9);

SET VARIABLE state_by_weight = (
    SELECT flatten(list(repeat([state_no], weight) ORDER BY state_no)) FROM state
);
CREATE MACRO n_towns() AS ceil(330 * least(getvariable('scale'), 1) ** 0.4)::BIGINT;

-- One row per town. Low ranks are cities, with many ZIP codes.
CREATE TABLE town AS
WITH ranked AS (
    SELECT *, state_no * 1000 + rank AS town_no FROM state, range(n_towns()) AS ranks (rank)
)
SELECT
    town_no,
    concat_ws(
        ' ',
        CASE WHEN chance(town_no, 'prefixed', 0.05) THEN pick(town_no, 'prefix', 'town_prefix') END,
        coin(mix(zipf(town_no, 'town', 200000, 300), 'noun')),
        CASE WHEN chance(town_no, 'suffixed', 0.05) THEN pick(town_no, 'suffix', 'town_suffix') END
    ) AS city,
    state,
    state_name,
    region,
    100 * (first_zip3 + below(town_no, 'zip3', last_zip3 - first_zip3 + 1))
        + 1 + below(town_no, 'zip', 99 - 40 // (rank + 1)) AS first_zip,
    1 + 40 // (rank + 1) AS n_zips,
    lat + 2 * draw(town_no, 'lat') - 1 AS lat,
    lon + 2 * draw(town_no, 'lon') - 1 AS lon,
    coin(mix(state_no * 1000 + rank % 60, 'county')) || ' County' AS county
FROM ranked;

-- Organizations with one anchor share their addresses. Home 0 is the present one, 1 the one
-- before; every other move changes the town too.
CREATE MACRO town_of(anchor, home) AS
    1000 * pick(anchor, 'state', 'state_by_weight') + zipf(anchor * 16 + home // 2, 'town', n_towns(), 0.14);
CREATE MACRO site_of(anchor, home) AS mix(anchor * 16 + home, 'site');
CREATE MACRO home_at(t, last_month, stay, n_homes) AS
    least(greatest(last_month - t, 0) // stay, n_homes - 1);

-- Agents, banks and office blocks anchor many organizations each.
CREATE MACRO first_hub() AS 1000000000;

-- One row per filer in a system of related organizations: a few are huge, and most are pairs.
CREATE TABLE system AS
WITH banded AS (
    SELECT
        id,
        CASE
            WHEN id < 0.025 * first_of('member') THEN 120
            WHEN id < 0.1 * first_of('member') THEN 24
            WHEN id < 0.35 * first_of('member') THEN 6
            ELSE 2
        END AS band
    FROM range(first_of('filer'), first_of('member')) AS ids (id)
    WHERE id % 8 = 1
)
SELECT id, min(id) OVER siblings AS head, count(*) OVER siblings AS system_size
FROM banded
WINDOW siblings AS (PARTITION BY band, id // 8 // band);

CREATE MACRO group_number_of(central) AS padded(2 + (central * 7919 + 153) % 9973, 4);
-- Some filers give the number of a group in which the IRS does not list them.
CREATE MACRO claimed_group(id) AS
    CASE WHEN one_in(id, 'claims a group', 173) THEN group_number_of(below(id, 'claim', first_of('filer'))) END;
CREATE MACRO is_church_group(central) AS central % 6 = 0;
CREATE MACRO central_name(central) AS if(
    is_church_group(central),
    coin(mix(central, 'brand')) || ' ' || favourite(central, 'faith', 'faith', 3) || ' General Conference',
    -- The largest brand spans two groups: an order and its auxiliary.
    if(
        central IN (1, 2),
        'Loyal Order of ' || coin(mix(1, 'brand')) || ['', ' Auxiliary'][central],
        format(pick(central, 'order', 'order'), coin(mix(central, 'brand')))
    )
);

-- One row per organization, before it has a name.
CREATE VIEW life AS
WITH numbered AS (
    SELECT cohort, layer, first_id, unnest(range(first_id, first_id + n)) AS id FROM cohort
),
ended AS (
    SELECT
        *,
        CASE
            WHEN cohort = 'lapsed filer' THEN present() - 1 - zipf(id, 'last', 160, 90)
            WHEN cohort = 'revoked' THEN month_no(2010, 5)
            WHEN layer = 'bmf_inactive' THEN present() - 1 - zipf(id, 'last', 370, 400)
            ELSE present()
        END AS last_month,
        CASE
            WHEN cohort = 'central' THEN id
            WHEN cohort LIKE '%member' AND chance(id, 'large group', 0.2)
            THEN zipf(id, 'group', least(first_of('filer'), 120), 10)
            WHEN cohort LIKE '%member' THEN zipf(id, 'group', first_of('filer'), 3)
        END AS central
    FROM numbered
    LEFT JOIN system USING (id)
)
SELECT
    * EXCLUDE (first_id),
    CASE
        WHEN cohort = 'newcomer' THEN present() + 1 + (id - first_id) // scaled(19100, 2)
        WHEN cohort = 'approved' THEN month_no(2014, 7) + below(id, 'born', 114)
        WHEN cohort = 'central' THEN month_no(1940, 1) + below(id, 'born', 600)
        WHEN cohort = 'small' THEN last_month - exponential(id, 'born', 190) % 1100
        WHEN layer = 'bmf_inactive' THEN last_month - 36 - exponential(id, 'born', 150) % 800
        ELSE last_month - 12 - exponential(id, 'born', 320) % 1100
    END AS born,
    greatest(born, month_no(2009, 1)) AS first_street_month,
    greatest(last_month - first_street_month + 1, 1) AS span,
    least(1 + exponential(id, 'homes', span / 75), 1 + span // 12, 16) AS n_homes,
    greatest(span // n_homes, 1) AS stay,
    CASE
        WHEN head IS NOT NULL AND chance(id, 'at head office', 0.6) THEN head
        WHEN chance(id, 'at hub', 0.07) THEN first_hub() + zipf(id, 'hub', scaled(9000, 3), 0.7)
        WHEN chance(id, 'lodger', 0.2) THEN id - id % 4
        ELSE id
    END AS anchor
FROM ended;

-- One row per organization.
CREATE TABLE org AS
WITH named AS (
    SELECT
        life.*,
        town_no,
        city,
        state_name,
        org_name(id, city, state_name) AS drawn_name,
        central <> id AND NOT is_church_group(central) AND chance(id, 'namesake', 0.93) AS is_namesake,
        -- 7,654,321 is prime to 10, so ten million consecutive ids get distinct serials.
        (id * 7654321 + mix(0, 'serial') % 10000000) % 10000000 AS serial
    FROM life
    JOIN town ON town_no = town_of(anchor, 0)
)
SELECT
    * EXCLUDE (city, state_name, drawn_name, is_namesake, serial, span),
    if(
        -- The IRS lists a few EINs so low that they look like placeholders.
        id = first_of('small'),
        '0005' || padded(serial % 100000, 5),
        getvariable('ein_prefix')[
            1 + (zipf(serial, 'prefix', 66, 20) + id // 10000000) % len(getvariable('ein_prefix'))
        ] || padded(serial, 7)
    ) AS ein,
    -- What it calls itself. The IRS lists most chapters under their parent's name instead.
    CASE
        WHEN central = id THEN central_name(central)
        WHEN is_namesake AND chance(id, 'statewide', 0.02) THEN state_name || ' Chapter'
        WHEN is_namesake THEN concat_ws(
            ' ',
            if(chance(id, 'of town', 0.5), city, proper_noun(id, 'chapter')),
            pick(central, 'chapter', 'chapter'),
            1 + below(id, 'chapter', 9000)
        )
        WHEN is_church_group(central) AND chance(id, 'parish', 0.7) THEN concat_ws(
            ' ',
            if(
                chance(id, 'saint', 0.4),
                'St. ' || favourite(id, 'saint', 'given', 2),
                favourite(id, 'parish', 'image', 3)
            ),
            favourite(central, 'faith', 'faith', 3),
            'Church',
            CASE WHEN chance(id, 'of town', 0.4) THEN 'of ' || city END
        )
        WHEN cohort = 'grantee' AND chance(id, 'public', 0.3) THEN format(
            any_of(id, 'public', ['City of {}', '{} School District', '{} County Health Department']),
            proper_noun(id, 'public')
        )
        ELSE drawn_name
    END AS name,
    irs_style(if(is_namesake, central_name(central), name), 70) AS legal,
    CASE
        WHEN is_namesake THEN name
        WHEN chance(id, 'dba', 0.025) AND length(acronym(name)) > 2 THEN acronym(name)
        WHEN chance(id, 'dba', if(layer = 'bmf_inactive', 0.29, 0.1))
        THEN proper_noun(id, 'dba') || ' ' || favourite(id, 'dba image', 'image', 30)
            || ' ' || favourite(id, 'dba kind', 'kind', 5)
    END AS dba,
    CASE
        WHEN anchor >= first_hub() AND anchor % 3 = 0
        THEN coin(mix(anchor, 'agent')) || ' ' || pick(anchor, 'agent', 'agent')
        WHEN chance(id, 'care of', 0.012) THEN favourite(id, 'role', 'role', 1)
        WHEN chance(id, 'care of', if(layer = 'bmf_active', 0.66, 0.08))
        THEN person(if(chance(id, 'same keeper', 0.1), anchor, id))
    END AS care_of,
    if(chance(coalesce(central, id), 'charity', if(central IS NULL, 0.89, 0.4)) OR is_church_group(central),
        '03', favourite(coalesce(central, id), 'subsection', 'subsection', 3)) AS subsection,
    CASE
        WHEN subsection <> '03' THEN '00'
        WHEN name LIKE '% Church%' THEN '10'
        WHEN name LIKE '%Family Foundation%' OR name LIKE '%Charitable Trust%' THEN '04'
        ELSE any_of(id, 'foundation', ['15', '15', '15', '16', '16'])
    END AS foundation,
    CASE
        WHEN central = id THEN if(is_church_group(central), '8', '6')
        WHEN central IS NOT NULL THEN '9'
        ELSE '3'
    END AS affiliation,
    coalesce(group_number_of(central), '0000') AS group_number,
    letter(id, 'ntee') || (10 + zipf(id, 'ntee code', 90, 20)) AS ntee,
    chance(id, 'has ntee', 0.706) AS has_ntee,
    if(chance(id, 'calendar year', 0.68), 12, any_of(id, 'year end', [6, 6, 6, 9, 3, 8, 5])) AS year_end,
    central IS NULL AND head IS NULL AND one_in(id, 'abroad', 907) AS is_abroad
FROM named;

-- Organizations in care of the head of their system.
UPDATE org SET care_of = parent.name
FROM org AS parent
WHERE parent.id = org.head AND org.id <> org.head AND org.anchor = parent.anchor
    AND org.id // 8 % 3 <> 0 AND length(parent.name) <= 33;

-- The year in which a filer took its present name, if that was lately.
CREATE MACRO renamed_in(id) AS
    CASE WHEN id < first_of('member') AND chance(id, 'renamed', 0.2) THEN 2011 + below(id, 'renamed in', 14) END;
CREATE MACRO former_name(id) AS org_name(mix(id, 'former'), proper_noun(id, 'former town'), 'United States');

-- Siblings and chapters often give their parent's site.
CREATE MACRO domain(id, name, head, central) AS CASE
    WHEN chance(id, 'parent site', 0.6) AND head IS NOT NULL THEN lower(coin(mix(head, 'site'))) || 'group.org'
    WHEN chance(id, 'parent site', 0.2) AND central IS NOT NULL THEN lower(coin(mix(central, 'brand'))) || '.org'
    ELSE left(regexp_replace(lower(name), ',? inc\w*\.?$|[^a-z0-9]', '', 'g'), 30)
        || any_of(id, 'tld', ['.org', '.org', '.org', '.com', '.net'])
END;

CREATE MACRO website(id, domain, junk_share) AS CASE
    WHEN chance(id, 'junk site', junk_share) THEN any_of(id, 'junk', ['N/A', 'N/A', 'N/A', 'NONE', 'n/a', 'TBD'])
    ELSE format(favourite(id, 'site form', 'site_form', 0.4), domain, upper(domain), split_part(domain, '.', 1))
END;
