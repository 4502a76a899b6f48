-- One row per query that states an EIN and has the very words of one of that EIN's names.
CREATE TEMP TABLE confirmed AS
SELECT query_id, ein
FROM (SELECT query_id, ein, words, {ein_number} AS number FROM grant_query JOIN worded USING (name))
SEMI JOIN (SELECT ein AS number, words FROM {index_names} WHERE words <> '') USING (number, words);
