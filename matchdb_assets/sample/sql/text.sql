-- Names and addresses as functions of a key. They are made in mixed case with punctuation, as an
-- organization writes them; `irs_style` is what the IRS keeps of that.

CREATE MACRO coin(key) AS concat(
    getvariable('onset')[1 + key % len(getvariable('onset'))],
    getvariable('rime')[1 + (key >> 12) % len(getvariable('rime'))],
    CASE WHEN (key >> 24) % 5 < 2 THEN getvariable('link')[1 + (key >> 30) % len(getvariable('link'))] END,
    getvariable('tail')[1 + (key >> 42) % len(getvariable('tail'))]
);

-- The long tail of proper nouns: a few are common, and most are used once.
CREATE MACRO proper_noun(key, label) AS coin(mix(zipf(key, label, 700000, 25), 'noun'));

CREATE MACRO letter(key, label) AS chr(65 + below(key, label, 26)::INTEGER);

CREATE MACRO surname(key) AS
    if(chance(key, 'common', 0.15), favourite(key, 'surname', 'surname', 10), proper_noun(key, 'surname'));

CREATE MACRO person(key) AS concat_ws(
    ' ',
    favourite(key, 'given', 'given', 60),
    CASE WHEN chance(key, 'initial', 0.3) THEN letter(key, 'middle') END,
    surname(key)
);

CREATE MACRO org_name(key, town, state_name) AS concat(
    CASE WHEN chance(key, 'the', 0.04) THEN 'The ' END,
    format(
        pick(key, 'pattern', 'patterns'),
        town,
        state_name,
        proper_noun(key, 'noun 1'),
        proper_noun(key, 'noun 2'),
        favourite(key, 'given', 'given', 60),
        surname(key),
        favourite(key, 'cause 1', 'cause', 60),
        favourite(key, 'cause 2', 'cause', 150),
        favourite(key, 'image 1', 'image', 60),
        favourite(key, 'image 2', 'image', 150),
        favourite(key, 'kind', 'kind', 3),
        favourite(key, 'faith', 'faith', 1),
        favourite(key, 'pastime', 'pastime', 5),
        1 + zipf(key, 'number', 12000, 100),
        letter(key, 'a') || letter(key, 'b') || letter(key, 'c')
    ),
    pick(key, 'ending', 'ending')
);

CREATE MACRO irs_style(text, width) AS
    rtrim(left(upper(strip_accents(replace(replace(replace(text, '.', ''), ',', ''), '''', ''))), width));

CREATE MACRO acronym(name) AS regexp_replace(name, ',? Inc\w*\.?$|[^A-Z]', '', 'g');

CREATE MACRO ordinal(n) AS
    n::VARCHAR || if(n % 100 IN (11, 12, 13), 'th', coalesce(['st', 'nd', 'rd'][n % 10], 'th'));

-- One of a pool of pairs: abbreviated if `in_full` is 0, written out if it is 1.
CREATE MACRO paired(key, pool, flatness, in_full) AS
    getvariable(pool)[1 + 2 * zipf(key, pool, len(getvariable(pool)) // 2, flatness) + in_full];

CREATE MACRO is_box(site) AS chance(site, 'box', 0.26);

CREATE MACRO street(site, in_full) AS CASE
    WHEN is_box(site) THEN ['PO Box ', 'P.O. Box '][1 + in_full] || (1 + zipf(site, 'box number', 30000, 100))
    ELSE concat(
        1 + zipf(site, 'house', 25000, 90),
        ' ',
        CASE WHEN chance(site, 'has direction', 0.3) THEN paired(site, 'direction', 4, in_full) END,
        CASE below(site, 'street kind', 10) // 2
            WHEN 0 THEN favourite(site, 'street', 'street', 2)
            WHEN 1 THEN if(
                chance(site, 'numbered', 0.6),
                ordinal(1 + zipf(site, 'nth', 200, 4)),
                pick(site, 'image 1', 'image') || ' ' || pick(site, 'image 2', 'image')
            )
            ELSE proper_noun(site, 'street')
        END,
        ' ',
        paired(site, 'street_type', 1, in_full)
    )
END;

CREATE MACRO unit(site, tenant, in_full) AS CASE
    WHEN chance(site, 'has units', 0.13) AND NOT is_box(site)
    THEN paired(site, 'unit_type', 0.3, in_full) || (1 + zipf(tenant, 'unit', 2000, 40))
END;

CREATE MACRO street_line(site, tenant, in_full) AS
    concat_ws(' ', street(site, in_full), unit(site, tenant, in_full));

-- The rare comma makes a CSV quote the field.
CREATE MACRO irs_street(site, tenant) AS rtrim(left(upper(
    concat_ws(if(chance(tenant, 'comma', 0.02), ', ', ' '), street(site, 0), unit(site, tenant, 0))
), 35));

CREATE MACRO zip5(site, first_zip, n_zips) AS padded(first_zip + below(site, 'zip', n_zips), 5);
CREATE MACRO zip4(site) AS
    if(chance(site, 'no zip4', 0.05), '0000', padded(below(site, 'zip4', 10000), 4));

CREATE MACRO postcode(site) AS
    format('M{}{} {}A1', below(site, 'a', 10), letter(site, 'b'), below(site, 'c', 10));

CREATE MACRO dashed(ein) AS ein[:2] || '-' || ein[3:];
CREATE MACRO ein2(ein) AS 'EIN-' || dashed(ein);

-- An EIN that no organization of the nation has.
CREATE MACRO outside_ein(key) AS '98' || padded(below(key, 'outside', 10000000), 7);

CREATE MACRO company_name(key) AS concat_ws(
    ' ', proper_noun(key, 'company'), favourite(key, 'image', 'image', 30), pick(key, 'company', 'company')
);

CREATE MACRO without_legal_form(name) AS regexp_replace(name, '^The |,? Inc\w*\.?$', '', 'g');

CREATE MACRO abbreviated(name) AS replace(replace(replace(replace(replace(replace(replace(
    name, 'Association', 'Assn'), 'Foundation', 'Fdn'), 'Center', 'Ctr'), 'Community', 'Comm'),
    'International', 'Intl'), 'County', 'Co'), ' and ', ' & ');

CREATE MACRO mistyped(name, at_) AS name[:at_] || name[at_ + 2] || name[at_ + 1] || name[at_ + 3:];

-- A name as one writer spells it; `fidelity` is the share who get it right.
CREATE MACRO respelled(name, voice, fidelity) AS CASE
    WHEN chance(voice, 'faithful', fidelity) OR length(name) < 12 THEN name
    ELSE CASE below(voice, 'slip', 16)
        WHEN 0 THEN abbreviated(name)
        WHEN 1 THEN abbreviated(without_legal_form(name))
        WHEN 2 THEN rtrim(left(name, 22 + below(voice, 'cut', 14)))
        WHEN 3 THEN regexp_replace(without_legal_form(name), '( \S+) \S+$', '\1')
        WHEN 4 THEN mistyped(name, 2 + below(voice, 'typo', 8))
        WHEN 5 THEN without_legal_form(name) || ' (' || acronym(name) || ')'
        WHEN 6 THEN without_legal_form(name) || ' - ' || pick(voice, 'program', 'cause') || ' Program'
        WHEN 7 THEN 'The ' || without_legal_form(name)
        WHEN 8 THEN without_legal_form(name) || ' Inc'
        WHEN 9 THEN without_legal_form(name) || ' Inc'
        ELSE without_legal_form(name)
    END
END;

-- Most preparers' software writes capitals.
CREATE MACRO cased(text, voice) AS if(chance(voice, 'capitals', 0.72), irs_style(text, 1000), text);

-- Forms give a name two lines, and writers break it between words.
CREATE MACRO line_1(name, width) AS
    if(length(name) <= width, name, regexp_replace(left(name, width + 1), ' \S*$', ''));
CREATE MACRO line_2(name, width) AS
    CASE WHEN length(name) > width THEN trim(name[length(line_1(name, width)) + 1:]) END;

CREATE MACRO sentence(key) AS format(
    'To {} {} {} and {} programs for {} in the {} area, and to {} {} through {} {}.',
    pick(key, 'verb 1', 'verb'),
    lower(favourite(key, 'cause 1', 'cause', 20)),
    lower(pick(key, 'cause 2', 'cause')),
    lower(pick(key, 'cause 3', 'cause')),
    lower(pick(key, 'image', 'image')),
    proper_noun(key, 'area'),
    pick(key, 'verb 2', 'verb'),
    lower(pick(key, 'cause 4', 'cause')),
    lower(pick(key, 'pastime', 'pastime')),
    lower(pick(key, 'kind', 'kind'))
);
