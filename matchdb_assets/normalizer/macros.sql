-- A macro repeats its argument wherever the parameter stands: pass columns, not long expressions,
-- to those that use a parameter twice.

CREATE OR REPLACE TEMP MACRO norm_upper(text) AS upper(
    CASE WHEN regexp_matches(text, $not_ascii) THEN array_to_string(
        list_transform(
            regexp_extract_all(regexp_replace(text, $invisible, '', 'g'), '(?s)[ -~]+|.'),
            lambda piece: CASE
                WHEN unicode(piece) BETWEEN 32 AND 126 THEN piece
                ELSE coalesce($characters[piece], ' ')
            END
        ),
        ''
    ) ELSE text END
);

CREATE OR REPLACE TEMP MACRO norm_clean(text) AS
    CASE WHEN regexp_matches(text, $clean) THEN text ELSE trim(regexp_replace(
        regexp_replace(replace(text, '&', ' AND '), $dropped_mark, '', 'g'),
        $gap, ' ', 'g'
    )) END;

-- Cuts clean text so that the matches of a pattern are the even pieces.
CREATE OR REPLACE TEMP MACRO norm_pieces(text, pattern) AS
    string_split(regexp_replace(text, pattern, '|\0|', 'g'), '|');

CREATE OR REPLACE TEMP MACRO norm_is_token(word) AS NOT regexp_matches(word, $not_token);

CREATE OR REPLACE TEMP MACRO norm_tokens(name_key) AS list_sort(list_distinct(list_filter(
    string_split(coalesce(name_key, ''), ' '), lambda word: norm_is_token(word)
)));

-- The sum of `n` for each token of `name_key` in a table, by its `cell`. Testing only the distinct
-- words, and leaving list_distinct out, is six times as fast as unnesting norm_tokens.
CREATE OR REPLACE TEMP MACRO norm_token_counts(names) AS TABLE
WITH counted AS MATERIALIZED (
    SELECT cell, token, sum(n) AS n
    FROM (
        SELECT
            cell, n,
            unnest(list_filter(words, lambda word, i: list_position(words, word) = i)) AS token
        FROM (SELECT cell, n, string_split(name_key, ' ') AS words FROM query_table(names))
    )
    GROUP BY cell, token
)

FROM counted WHERE norm_is_token(token);

CREATE OR REPLACE TEMP MACRO norm_address_key(street_key, zip5, is_po_box, is_mail_only) AS
    CASE
        WHEN street_key <> '' AND zip5 <> '' AND NOT is_po_box AND NOT is_mail_only
            THEN street_key || ' ' || zip5
        ELSE ''
    END;
