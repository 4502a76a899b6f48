-- A bit for each edition that holds a row. Only the default one holds what the BMF never listed.
CREATE OR REPLACE TEMP MACRO match_editions(is_own, layer) AS (
    if(is_own, $all_editions, $observed_editions) & CASE layer
        WHEN 'bmf_active' THEN $all_editions
        WHEN 'bmf_inactive' THEN $unified_editions
        ELSE $default_edition
    END
)::UTINYINT;

-- The state and the ZIP code, as one number.
CREATE OR REPLACE TEMP MACRO match_place(state, zip5) AS
    ((coalesce(list_position($states, state), 0) << 17) + coalesce(zip5::INTEGER, 0))::INTEGER;

-- Each word has lost its plural, but a domain only its last.
CREATE OR REPLACE TEMP MACRO glued(words) AS replace(replace(words, ' ', ''), 'S', '');
