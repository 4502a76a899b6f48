-- One row per observed name that is not plainly its EIN's.
CREATE TEMP MACRO words_of(name) AS string_split(name, ' ');

CREATE TEMP MACRO unspaced(name) AS replace(name, ' ', '');

-- Left to right, each token begins the next word, or is the initials of the next few.
CREATE TEMP MACRO spells_out(tokens, words) AS list_reduce(tokens, lambda next, token: CASE
    WHEN strlen(token) < 2 THEN NULL
    WHEN starts_with(words[next], token) THEN next + 1
    WHEN array_to_string([word[1] FOR word IN words[next:next + strlen(token) - 1]], '') = token
        THEN next + strlen(token)
END, 1::BIGINT) IS NOT NULL;

CREATE TEMP MACRO abbreviates(short, long) AS
    (strlen(short) >= 8 AND starts_with(unspaced(long), unspaced(short)))
    OR spells_out(words_of(short), words_of(long));

WITH observed AS MATERIALIZED (
    SELECT ein, name_id, source, name_core, name_placeholder, filer_eins
    FROM (FROM name_derived WHERE variant_class = 'observed')
    JOIN (SELECT name_id, filer_eins FROM name WHERE variant_class = 'observed') USING (name_id)
),

own AS MATERIALIZED (
    SELECT DISTINCT ein, name_core AS own FROM own_name SEMI JOIN observed USING (ein)
),

inexact AS MATERIALIZED (
    FROM observed
    ANTI JOIN own
        ON observed.ein = own.ein AND unspaced(name_core) = unspaced(own.own)
),

abbreviation AS (
    SELECT name_id
    FROM inexact
    JOIN own ON inexact.ein = own.ein AND name_core[1] = own.own[1]
    WHERE abbreviates(name_core, own.own) OR abbreviates(own.own, name_core)
),

vocabulary AS (
    SELECT ein, words_of(string_agg(own, ' ')) AS own_words
    FROM own
    SEMI JOIN inexact USING (ein)
    GROUP BY ein
),

compared AS (
    SELECT
        inexact.*,
        name_core <> '' AND own_words IS NOT NULL AS is_comparable,
        [word FOR word IN list_intersect(words_of(name_core), own_words) IF strlen(word) >= 3]
            AS shared,
        looks_like_placeholder_ein(ein) AND layer = 'filer_only' AND own_words IS NULL
            AS flag_placeholder_ein,
        coalesce(
            is_comparable AND affiliation_code IN ('6', '8')
                AND list_has_all(getvariable('denominational'), shared),
            false
        ) AS flag_group_central
    FROM inexact
    ANTI JOIN abbreviation USING (name_id)
    JOIN entity USING (ein)
    LEFT JOIN vocabulary USING (ein)
)

SELECT
    *,
    if(is_comparable, len(shared), NULL) AS n_shared_words,
    if(len(shared) = 1, shared[1], NULL) AS only_shared_word
FROM compared
WHERE coalesce(n_shared_words, 0) < 2 OR flag_group_central
