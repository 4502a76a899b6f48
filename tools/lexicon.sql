-- Makes the lists of matchdb_assets/persons/lexicon/. Run it in DuckDB, in a folder that has:
--   dist.all.last, dist.female.first, dist.male.first   the 1990 census's names
--   Names_2010Census.csv                                the 2010 census's surnames
--   yob1880.txt to yob2016.txt                          the Social Security Administration's births
--   orgtext.parquet                                     the table `orgtext` of a release

CREATE MACRO census_1990(file) AS TABLE
SELECT trim(line[:15]) AS name, line[16:20]::DOUBLE AS percent
FROM read_csv(file, columns = {'line': 'VARCHAR'}, header = false);

CREATE TABLE born AS
SELECT upper(name) AS name, sex, n, regexp_extract(filename, '\d{4}')::INTEGER AS year
FROM read_csv(
    'yob*.txt', columns = {'name': 'VARCHAR', 'sex': 'VARCHAR', 'n': 'BIGINT'},
    header = false, filename = true
);

COPY (
    WITH listed AS (
        SELECT DISTINCT name, sex
        FROM (FROM born QUALIFY row_number() OVER (PARTITION BY year, sex ORDER BY -n, name) <= 1000)
        -- Clerks' slips put JOHN among the girls of some years.
        SEMI JOIN (
            SELECT name, sex FROM born GROUP BY name, sex
            QUALIFY sum(n) >= 0.02 * sum(sum(n)) OVER (PARTITION BY name)
        ) USING (name, sex)
    ),
    by_decade AS (
        SELECT
            name, sex, sum(n) AS n,
            row_number() OVER (PARTITION BY year // 10, sex ORDER BY -sum(n), name) AS place
        FROM born
        WHERE year BETWEEN 1960 AND 1999
        GROUP BY name, sex, year // 10
    ),
    common AS (SELECT name, sex, sum(n) AS n FROM by_decade GROUP BY ALL HAVING min(place) <= 200),
    counted AS (
        SELECT *, 'M' AS sex FROM census_1990('dist.male.first')
        UNION ALL SELECT *, 'F' FROM census_1990('dist.female.first')
    )
    SELECT name, sex, percent, n AS n_if_common, listed.name NOT NULL OR n NOT NULL AS is_listed
    FROM listed FULL JOIN common USING (name, sex) FULL JOIN counted USING (name, sex)
    ORDER BY name, sex
) TO 'given_names.csv.gz';

COPY (
    WITH census_2010 AS (
        SELECT
            name,
            if(rank::INTEGER <= 1000, count::BIGINT, NULL) AS n_if_common,
            rank::INTEGER <= 8000 AND try_cast(pcthispanic AS DOUBLE) >= 75 AS is_spanish
        FROM read_csv('Names_2010Census.csv', all_varchar = true)
        WHERE rank::INTEGER > 0 AND (n_if_common NOT NULL OR is_spanish)
    )
    SELECT name, percent, n_if_common, coalesce(is_spanish, false) AS is_spanish
    FROM census_1990('dist.all.last') FULL JOIN census_2010 USING (name)
    ORDER BY name
) TO 'surnames.csv.gz';

-- Only lower case counts, which leaves names out.
COPY (
    SELECT upper(word) AS word
    FROM (SELECT ein, unnest(regexp_extract_all(text, '\b[a-z]{2,}\b')) AS word FROM 'orgtext.parquet')
    GROUP BY word
    QUALIFY row_number() OVER (ORDER BY -count(DISTINCT ein), word) <= 1500
    ORDER BY word
) TO 'english.csv.gz';
