-- Grain: one row per organization and way of writing a name, in order of block. `lines` lists
-- the lines that are written so.
WITH crowded AS (
    SELECT filing, first_name, last_name FROM candidates GROUP BY ALL HAVING count(*) > $crowd
),

-- Linking n copies of a name to n others costs n squared, so crowds are linked in slices.
slices AS (
    SELECT
        line,
        (row_number() OVER (
            PARTITION BY candidates.filing, candidates.first_name, candidates.last_name
            ORDER BY middle_name, suffix, standard_title, line
        ) - 1) // $crowd AS slice
    FROM candidates
    SEMI JOIN crowded
        ON crowded.filing = candidates.filing
        AND crowded.first_name IS NOT DISTINCT FROM candidates.first_name
        AND crowded.last_name IS NOT DISTINCT FROM candidates.last_name
),

spellings AS (
    SELECT
        ein, coalesce(slice, 0) AS slice,
        salutation, first_name, middle_name, last_name, suffix, gender,
        list(line) AS lines
    FROM candidates
    LEFT JOIN slices USING (line)
    GROUP BY ALL
),

surnames AS (
    SELECT
        ein, last_name,
        count(*) AS n_names,
        count(DISTINCT first_name[1]) > 2 AS is_family,
        sum(count(*)) OVER (PARTITION BY ein) AS n_all_names
    FROM (SELECT DISTINCT ein, first_name, last_name, upper(name) FROM candidates)
    GROUP BY ein, last_name
)

SELECT
    dense_rank() OVER (ORDER BY spellings.ein, slice) AS block,
    spellings.* EXCLUDE (ein, slice),
    is_family,
    if(n_all_names > 1, ln(n_all_names / n_names) / ln(n_all_names), 1) AS rarity
FROM spellings
JOIN surnames
    ON surnames.ein = spellings.ein AND surnames.last_name IS NOT DISTINCT FROM spellings.last_name
ORDER BY block, first_name, spellings.last_name, middle_name, suffix, salutation, gender
