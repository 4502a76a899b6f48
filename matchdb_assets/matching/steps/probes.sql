-- One row per query and term to look up, with the kind of term.
WITH words AS (
    SELECT query, part, has_town, unnest(words) AS word, generate_subscripts(words, 1) AS position
    FROM match_query_names
),

-- A slip may happen to spell a rare word. With a place to search in, the other words will do.
suspects AS (
    FROM words LEFT JOIN match_words USING (word)
    WHERE n_eins IS NULL OR n_eins <= 2 AND NOT has_town
),

strange_words AS (
    SELECT word, unnest(range(strlen(word) + 1)) AS cut, word[:cut] AS head, word[cut + 1:] AS tail
    FROM (SELECT DISTINCT word FROM suspects)
    WHERE regexp_full_match(word, '[A-Z]{3,24}')
),

letters AS (
    SELECT chr(code::INTEGER) AS letter FROM range(65, 91) AS codes (code)
),

slips AS (
    SELECT word, head || tail[2:] AS meant FROM strange_words
    UNION ALL
    SELECT word, match_singular(head || tail[2] || tail[1] || tail[3:]) FROM strange_words
    UNION ALL
    SELECT word, head || letter || rest
    FROM (
        -- A letter replaced, or put back. Longer words are nearly always two words glued.
        SELECT word, head, unnest([tail[2:], tail]) AS rest FROM strange_words WHERE strlen(word) < 14
    ), letters
),

known_halves AS (
    SELECT word AS half, n_eins FROM match_words WHERE strlen(word) > 1
    UNION ALL
    SELECT unnest($connectors), NULL
),

repairs AS (
    SELECT DISTINCT slips.word, [meant] AS meant, n_eins
    FROM slips JOIN match_words ON match_words.word = meant
    WHERE meant <> slips.word
    UNION
    SELECT
        word,
        list_filter([head.half, tail.half], lambda half: half NOT IN $connectors),
        least(head.n_eins, tail.n_eins)
    FROM strange_words
    JOIN known_halves AS head ON head.half = match_singular(strange_words.head)
    JOIN known_halves AS tail ON tail.half = strange_words.tail
),

best_repairs AS (
    SELECT word, meant, row_number() OVER (PARTITION BY word ORDER BY n_eins DESC, meant) AS rank
    FROM repairs
    QUALIFY rank <= 4
),

whole_names AS (
    SELECT query, words FROM match_query_names
    UNION ALL
    SELECT query, flatten([words[:position - 1], meant, words[position + 1:]])
    FROM suspects JOIN best_repairs USING (word) JOIN match_query_names USING (query, part)
),

-- A name's opening words, its closing words, and the name with one word left out.
parts AS (
    SELECT query, unnest([
        words[:greatest(position - 2, 0)], words[position + 2:], words[:position - 1] || words[position + 1:]
    ]) AS words
    FROM words JOIN match_query_names USING (query, part)
    WHERE len(words) <= 10
),

glued AS (
    SELECT query, unnest(list_transform(
        words, lambda word, position: word || words[position + 1]
    )) AS word
    FROM match_query_names
    UNION ALL
    SELECT query, match_initials(words) FROM match_query_names
),

probes AS (
    SELECT query, word AS text, 'word' AS kind FROM words
    UNION ALL
    SELECT query, unnest(meant), 'guess' FROM suspects JOIN best_repairs USING (word)
    UNION ALL
    SELECT query, word, 'guess' FROM glued SEMI JOIN match_words USING (word)
    UNION ALL
    SELECT query, '.' || word, 'initials'
    FROM words LEFT JOIN match_words USING (word)
    WHERE strlen(word) BETWEEN 3 AND 8 AND (coalesce(n_eins, 0) <= 20 OR word IN (
        SELECT words[1] FROM match_query_names AS name WHERE len(words) = 1 AND name.query = words.query
    ))
    UNION ALL
    SELECT query, match_any_order(words), 'whole' FROM whole_names
    UNION ALL
    SELECT query, match_any_order(words), 'part' FROM parts WHERE len(words) > 1
    UNION ALL
    SELECT query, '!' || match_any_order(words), 'opening' FROM match_query_names
    UNION ALL
    SELECT query, match_opening(words), 'opening' FROM whole_names
    UNION ALL
    SELECT query, match_door(street_key), 'door'
    FROM match_query_places SEMI JOIN match_query_names USING (query)
)

SELECT query, match_term(text) AS term, min(list_position($kinds, kind) - 1) AS kind
FROM probes
WHERE text NOT IN ('', '=')
GROUP BY query, term
ORDER BY query, term
