-- One row per query whose stated EIN leaves nothing to search for. Its name has the very words of
-- one of that EIN's names; or the name is nobody's, and has them in a part or but for one slip. Or
-- else neither the EIN nor the name is on record, as with most governments.
CREATE TEMP TABLE settled AS
WITH stated AS MATERIALIZED (
    SELECT DISTINCT ein, upper(name) AS written FROM grant_query WHERE ein IS NOT NULL
),

listed AS NOT MATERIALIZED (SELECT ein AS number, position, words, name_raw FROM {index_names}),

read AS MATERIALIZED (
    SELECT ein, ein_number(ein) AS number, written, words, is_whole
    FROM stated JOIN reading USING (written)
    WHERE words <> ''
),

unlisted AS MATERIALIZED (FROM read ANTI JOIN listed USING (words) WHERE is_whole),

found AS (
    SELECT ein, written, position, NULL AS name_raw
    FROM listed JOIN read USING (number, words)
    WHERE is_whole
    UNION ALL
    SELECT ein, written, position, name_raw
    FROM listed JOIN (FROM read SEMI JOIN unlisted USING (ein, written)) USING (number, words)
    UNION ALL
    SELECT ein, written, position, name_raw
    FROM listed JOIN unlisted USING (number)
    -- A number or a short word may be all that tells two bodies apart.
    WHERE CASE WHEN abs(strlen(listed.words) - strlen(unlisted.words)) <= 1
        AND regexp_replace(listed.words, '[A-Z]{{5,}}', '*', 'g')
            = regexp_replace(unlisted.words, '[A-Z]{{5,}}', '*', 'g')
        THEN damerau_levenshtein(listed.words, unlisted.words) = 1 END
),

checked AS (
    SELECT
        ein, written, ein AS matched_ein, 'agrees' AS ein_check, 'YES' AS tier,
        arg_min_null(name_raw, if(name_raw IS NULL, 0, position)) AS matched_name
    FROM found
    GROUP BY ein, written
    UNION ALL
    SELECT ein, written, NULL, 'not in the reference', 'NO', NULL
    FROM unlisted
    ANTI JOIN listed USING (number)
)

SELECT query_id, checked.* EXCLUDE (ein, written)
FROM grant_query JOIN checked ON checked.ein = grant_query.ein AND written = upper(name);
