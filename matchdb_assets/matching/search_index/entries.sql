-- One row per EIN and name. Its words stand between spaces, so that each can be found whole.
CREATE TABLE entry AS
WITH organization AS (
    SELECT
        replace(ein[5:], '-', '')::INTEGER AS ein,
        name, second_name, city, state,
        exempt_status, org_type, is_deductible, subsection, ntee_code, revenue,
        coalesce(town, '') AS town,
        greatest(revenue, income, assets // 4) AS size,
        round(4 * (
            0.6 * ln(greatest(size, 20000) / 20000) + if(active, 2.5, 0)
            + if(subsection = '03', 1, 0)
        ))::TINYINT AS prior
    FROM judged_standing
    JOIN profile USING (ein)
    LEFT JOIN town USING (city)
),

named AS (
    SELECT
        ein, variant_rank, name_raw, words,
        string_split(words, ' ') AS each_word,
        row_number() OVER (PARTITION BY ein ORDER BY variant_rank, words)::SMALLINT AS slot
    FROM index_names
    WHERE words <> ''
)

SELECT
    organization.* REPLACE (coalesce(name, name_raw) AS name),
    slot,
    variant_rank,
    if(name_raw IN (name, second_name) OR name IS NULL, NULL, name_raw) AS matched_name,
    ' ' || words || ' ' AS words,
    len(list_filter(each_word, lambda word: word NOT IN getvariable('slight')))::TINYINT AS n_words,
    list_has_any(each_word, getvariable('companions')) AS is_companion
FROM named
JOIN organization USING (ein);

-- A name is found by each of its words and, if the body is large enough to file, by its initials.
CREATE TABLE posting AS
SELECT
    rowid::INTEGER AS entry_id,
    unnest(list_distinct(string_split(trim(words) || CASE WHEN size > 0 AND n_words > 1 THEN
        regexp_extract(' _' || regexp_replace(words, ' (\w?)\w*', '\1', 'g'), '^ _[A-Z]{3,7}$')
    ELSE '' END, ' '))) AS word
FROM entry
