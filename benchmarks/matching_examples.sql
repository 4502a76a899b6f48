-- What a release itself shows of its names. In each view, `ein` is the body that `name` names,
-- and `neighbour` the one whose address the query gives.
CREATE VIEW legal AS
FROM names JOIN entities USING (ein) JOIN (FROM addresses WHERE class_rank = 1) USING (ein)
WHERE position = 1
QUALIFY row_number() OVER (PARTITION BY ein ORDER BY place, street_key, town) = 1;

-- A second line that is the name of a far larger body in the same town names a host.
CREATE VIEW hosts AS
SELECT host.ein, min(guest.ein) AS neighbour, host.name_raw AS name
FROM (FROM names WHERE variant = 2 AND line = 1) AS second
JOIN legal AS guest USING (ein)
JOIN legal AS host ON host.words = second.words AND host.town = guest.town
WHERE host.prominence >= greatest(guest.prominence + 2, 4) AND host.words <> guest.words
GROUP BY ALL;

-- Where a body that is gone had a live one's name in the same state, people mean the live one.
CREATE VIEW twins AS
SELECT ein, ein AS neighbour, name_raw AS name
FROM legal
WINDOW namesakes AS (PARTITION BY words)
QUALIFY layer = 1
    AND count(*) OVER namesakes = 2
    AND count_if(layer > 1) OVER (PARTITION BY words, place >> 17) = 1
    AND prominence >= greatest(max(prominence) OVER namesakes - 2, 1);

-- A small body whose name is a large neighbour's, and then more.
CREATE VIEW named_after AS
SELECT DISTINCT small.ein, small.ein AS neighbour, small.name_raw AS name
FROM legal AS small
JOIN (FROM legal WHERE prominence >= 6) AS large
    ON small.town = large.town AND split_part(small.words, ' ', 1) = split_part(large.words, ' ', 1)
WHERE starts_with(small.words, large.words || ' ') AND small.prominence < large.prominence;

CREATE MACRO as_queries(view_name, states) AS TABLE
SELECT
    printf('EIN-%02d-%07d', asked.ein // 10000000, asked.ein % 10000000) AS true_ein,
    name,
    if(n_given > 2, street_key, NULL) AS street,
    if(n_given > 2, lpad((place & 131071)::VARCHAR, 5, '0'), NULL) AS zip,
    if(n_given > 1, town, NULL) AS city,
    if(n_given > 0, states[place >> 17], NULL) AS state
FROM (SELECT *, ein // 7 % 4 AS n_given FROM query_table(view_name)) AS asked
JOIN legal ON legal.ein = neighbour
ORDER BY ALL;
