-- An organization, and those of its state whose mail goes in its care.
CREATE TEMP MACRO has_word(name, list) AS regexp_matches(name, getvariable(list || '_words'));

-- The BMF often has an officer's name where a trade name belongs.
CREATE TEMP MACRO is_person(name) AS
    len(string_split(name, ' ')) <= 5 AND NOT has_word(name, 'institution')
    AND regexp_extract(name, '[A-Z]{2,}') IN (SELECT g.name FROM given_name AS g WHERE is_listed);

CREATE TEMP TABLE care_of AS
SELECT ein, source, name_key, name_core, name_full
FROM name_derived
WHERE variant_class = 'in_care_of' AND contains(name_key, ' ') AND NOT name_placeholder;

CREATE TEMP TABLE named AS
WITH sole_holder AS (
    SELECT name_key, min(ein) AS central
    FROM name_compact
    SEMI JOIN care_of USING (name_key)
    WHERE variant_class IN ('legal', 'dba')
    GROUP BY name_key
    HAVING count(*) = 1
)

SELECT ein, source, name_key, central
FROM care_of
JOIN sole_holder USING (name_key)
-- ACME INC is not the ACME FOUNDATION, though their keys are equal.
SEMI JOIN (
    SELECT ein AS central, name_core
    FROM name_derived
    SEMI JOIN care_of USING (name_core)
    WHERE variant_class IN ('legal', 'dba')
) USING (central, name_core)
WHERE ein <> central
    AND NOT has_word(name_full, 'role')
    AND NOT has_word(name_full, 'bank')
    AND NOT has_word(name_full, 'firm')
    AND NOT is_person(name_full);

CREATE TEMP VIEW claim AS
WITH home AS MATERIALIZED (
    SELECT ein, min((-n, state))[2] AS state
    FROM (
        SELECT ein, upper(state) AS state, count(*) AS n
        FROM address
        SEMI JOIN (SELECT unnest([ein, central]) AS ein FROM named) USING (ein)
        WHERE address.state <> ''
        GROUP BY ALL
    )
    GROUP BY ein
),

edge AS MATERIALIZED (
    SELECT replace(central, 'EIN-', 'ICO-') AS cluster_id, named.*
    FROM named
    JOIN home USING (ein)
    JOIN home AS theirs ON central = theirs.ein AND home.state = theirs.state
)

SELECT cluster_id, name_key AS key, ein, 'member' AS role, 'in_care_of:' || source AS evidence
FROM edge
UNION ALL
SELECT cluster_id, name_key, central, 'central', 'named_in_care_of' FROM edge;
