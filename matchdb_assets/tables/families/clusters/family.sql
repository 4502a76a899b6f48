-- One row per cluster and member, from a type's `claim`s: (cluster_id, key, ein, role, evidence).
CREATE TEMP TABLE member AS
SELECT
    cluster_id, ein, min(key) AS key,
    arg_min(role, list_position(getvariable('roles'), role)) AS role,
    if(
        min(evidence) = max(evidence), min(evidence),
        array_to_string(list_sort(list_distinct(list(evidence))), ';')
    ) AS evidence
FROM claim
SEMI JOIN entity USING (ein)
WHERE NOT is_placeholder(ein)
GROUP BY cluster_id, ein;

CREATE TEMP TABLE cluster AS
SELECT cluster_id, min(key) AS key, count(*) AS size, min(ein) FILTER (role = 'central') AS ein
FROM member
GROUP BY cluster_id
HAVING size > 1;

WITH compared AS MATERIALIZED (
    SELECT cluster_id, size, member.ein FROM member JOIN cluster USING (cluster_id) WHERE size >= 3
),

word_user AS (
    SELECT ein, unnest(list_distinct(string_split(string_agg(name_key, ' '), ' '))) AS word
    FROM own_name
    SEMI JOIN compared USING (ein)
    GROUP BY ein
),

common_words AS (
    SELECT
        cluster_id,
        array_to_string([each[2] FOR each IN list_sort(list((-n, word)))], ' ') AS brand_tokens
    FROM (
        SELECT cluster_id, size, word, count(*) AS n
        FROM compared
        JOIN word_user USING (ein)
        WHERE strlen(word) >= 2
        GROUP BY ALL
    )
    WHERE 2 * n >= size
    GROUP BY cluster_id
),

described AS (
    SELECT cluster_id, size, ein AS central_ein, coalesce(name_raw, key) AS label, brand_tokens
    FROM cluster
    LEFT JOIN legal_names_of('cluster') USING (ein)
    LEFT JOIN common_words USING (cluster_id)
)

SELECT *, getvariable('partition') AS cluster_type
FROM member
JOIN described USING (cluster_id)
