-- One row per observed name that is flagged, or is not known to fit its EIN.
WITH doubted_word AS MATERIALIZED (
    SELECT DISTINCT only_shared_word AS word FROM name_doubt WHERE word IS NOT NULL
),

common_word AS (
    SELECT word AS only_shared_word, true AS is_common
    FROM (SELECT ein, unnest(string_split(name_core, ' ')) AS word FROM own_name)
    SEMI JOIN doubted_word USING (word)
    GROUP BY word
    HAVING count(DISTINCT ein) > getvariable('common_above')
),

judged AS MATERIALIZED (
    SELECT
        name_doubt.*,
        n_shared_words > coalesce(is_common, false)::INTEGER AS name_ein_consistent
    FROM name_doubt
    LEFT JOIN common_word USING (only_shared_word)
),

-- A fiscal sponsor, say, whose EIN funders write beside the name of each of its projects.
multi_name AS (
    SELECT ein, true AS multi_name_ein
    FROM (
        SELECT ein, name_core, unnest(filer_eins) AS filer
        FROM judged
        WHERE NOT name_ein_consistent AND NOT name_placeholder AND source = 'schedi'
    )
    WHERE filer <> ein
    GROUP BY ein
    HAVING count(DISTINCT name_core) >= 5 AND count(DISTINCT filer) >= 2
)

SELECT
    ein, name_id, name_ein_consistent, flag_placeholder_ein, flag_group_central,
    name_placeholder AND name_ein_consistent IS NOT TRUE AS flag_placeholder_name,
    (NOT name_ein_consistent AND filer_eins = [ein]) IS TRUE AS flag_own_ein,
    (NOT name_ein_consistent AND multi_name_ein) IS TRUE AS flag_multi_name,
    flag_placeholder_ein OR flag_placeholder_name OR flag_own_ein OR flag_group_central
        OR flag_multi_name AS guard_any
FROM judged
LEFT JOIN multi_name USING (ein)
WHERE guard_any OR name_ein_consistent IS NOT TRUE
