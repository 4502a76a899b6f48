-- What the index and the queries must work out alike. A change here needs a new index format.

CREATE OR REPLACE TEMP MACRO match_singular(word) AS
    CASE
        WHEN strlen(word) < 4 OR NOT ends_with(word, 'S') OR ends_with(word, 'SS') THEN word
        WHEN strlen(word) > 5 AND ends_with(word, 'IES') THEN word[:-4] || 'Y'
        ELSE word[:-2]
    END;

-- "NO 007" is 7, "21ST" is 21 and "7HILLS" is 7 HILLS.
CREATE OR REPLACE TEMP MACRO match_plain_digits(text) AS trim(regexp_replace(
    regexp_replace(text, '(?:\b(?:NO|NUMBER) ?)?0*([0-9]+)(?:(?:ST|ND|RD|TH)\b)?', ' \1 ', 'g'),
    ' +', ' ', 'g'
));

-- The words that names are compared on: singular, with every kind of number in digits.
CREATE OR REPLACE TEMP MACRO match_words(name_core) AS list_transform(
    string_split(
        CASE
            WHEN regexp_matches(name_core, '[0-9]') THEN match_plain_digits(name_core)
            ELSE name_core
        END,
        ' '
    )[:$most_words],
    lambda word, place: CASE
        WHEN regexp_full_match(word, $spelled_number) AND (place > 1 OR strlen(word) > 2)
            THEN $numbers[word]
        ELSE match_singular(word)
    END
);

-- A term is something to look an organization up by. Each kind of term has its own mark.
CREATE OR REPLACE TEMP MACRO match_term(text) AS ('0x' || left(md5(text), 9))::BIGINT;

CREATE OR REPLACE TEMP MACRO match_any_order(words) AS
    '=' || array_to_string(list_sort(list_filter(words, lambda word: word NOT IN $forms)), ' ');

CREATE OR REPLACE TEMP MACRO match_opening(words) AS '^' || array_to_string(words, '')[:16];

CREATE OR REPLACE TEMP MACRO match_initials(words) AS
    CASE WHEN len(words) BETWEEN 3 AND 8 THEN
        rtrim(array_to_string(list_transform(words, lambda word: word[1]), ''), 'S')
    END;

-- The box, or the house number. With a ZIP code it comes close to naming one building.
CREATE OR REPLACE TEMP MACRO match_door(street_key) AS
    CASE
        WHEN starts_with(street_key, 'PO BOX ') THEN '@' || street_key
        WHEN street_key[1] BETWEEN '0' AND '9' THEN '@' || split_part(street_key, ' ', 1)
    END;

-- Places sort by state, then ZIP code, so that a state, a town and a ZIP code are each one range.
CREATE OR REPLACE TEMP MACRO match_place(state_abb, zip5) AS
    (coalesce(list_position($states, state_abb), 0) << 17) + coalesce(zip5::INTEGER, 0);

CREATE OR REPLACE TEMP MACRO match_town(city) AS
    nullif(regexp_replace(regexp_replace(city, '^SAINT ', 'ST '), '^(F)OR(T) |^(M)OUN(T) ', '\1\2\3\4 '), '');

-- A bit for each tier that holds a row.
CREATE OR REPLACE TEMP MACRO match_tiers(is_own, is_active) AS
    (if(is_own, $all_tiers, $observed_tiers) & if(is_active, $all_tiers, $unified_tiers))::UTINYINT;

CREATE OR REPLACE TEMP MACRO match_ein_number(ein) AS $ein_number;

CREATE OR REPLACE TEMP MACRO match_ein_text(number) AS
    printf('EIN-%02d-%07d', number // 10000000, number % 10000000);

-- The street without its number and leading compass point, which people often leave out.
CREATE OR REPLACE TEMP MACRO match_road(street_key) AS
    regexp_replace(street_key, '^\S+ (?:[NSEW]{1,2} )?', '');

CREATE OR REPLACE TEMP MACRO match_read_ein(text) AS try_cast(regexp_extract(
    regexp_replace(upper(text), '^\W*F?EIN|\.0+\W*$|[^\pL\pN./$]', '', 'g'), '^[0-9]{5,9}$'
) AS INTEGER);
