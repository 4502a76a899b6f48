-- One row per row given, in order: the decision, in words.
WITH legal_names AS (
    SELECT ein, min(name_raw) AS legal_name FROM match_names WHERE variant_rank = 1 GROUP BY ein
),

candidates AS (
    SELECT
        candidate.*,
        match_ein_text(candidate.ein) AS ein_text,
        legal_name,
        ['legal', 'trade', 'former', 'observed'][variant_rank] AS variant,
        nullif(concat_ws(', ', nullif(street_key, ''), nullif(town, ''), nullif(concat_ws(
            ' ', $states[place >> 17], nullif(lpad((place & 131071)::VARCHAR, 5, '0'), '00000')
        ), '')), '') AS address,
        CASE
            WHEN agreement = 'unit' OR is_both_lines THEN 'the legal name with its second line'
            WHEN variant = 'legal' THEN 'the legal name'
            WHEN variant = 'trade' THEN 'the trade name or second name line'
            WHEN variant = 'former' THEN 'a former name'
            ELSE 'a name written by others'
        END AS which_name,
        CASE
            WHEN agreement = 'exact' THEN 'Same as '
            WHEN agreement = 'unit' THEN 'Every word is in '
            WHEN agreement = 'cut_off' THEN 'Same, up to where it is cut off, as '
            WHEN agreement = 'same_words' THEN 'Same words, but for spelling or order, as '
            WHEN likeness >= 0.5 THEN 'Like '
            ELSE 'Unlike '
        END || which_name || '; ' || CASE nearness
            WHEN $street THEN CASE WHEN class_rank = 2 THEN 'a past address' ELSE 'same address' END
            WHEN $zip THEN 'same ZIP code'
            WHEN $town THEN 'same town'
            WHEN $area THEN 'a nearby ZIP code'
            WHEN $state THEN 'same state'
            WHEN $elsewhere THEN 'another state'
            ELSE 'no place to compare'
        END || '.' AS findings,
        CASE coalesce(veto, doubt)
            WHEN 'number_conflict' THEN 'It has another number.'
            WHEN 'direction_conflict' THEN 'It has another compass word.'
            WHEN 'campus_companion' THEN 'It supports the college, and is not the college.'
            WHEN 'campus_club' THEN 'It is a chapter at the college, and is not the college.'
            WHEN 'unlike_name' THEN 'The names have too little in common, and an address alone is not enough.'
            WHEN 'initials_only' THEN 'Only initials or abbreviations agree.'
            WHEN 'companion' THEN 'One of the two may be a foundation, auxiliary or the like of the other.'
            WHEN 'hosted' THEN 'The second line may only name its host.'
            WHEN 'lone_number' THEN 'Only one of the two names has a number.'
            WHEN 'government' THEN 'The name looks like a government body.'
            WHEN 'for_profit' THEN 'The name looks like a business.'
            WHEN 'greek_order' THEN 'The Greek letters differ, or come in another order.'
            WHEN 'far_congregation' THEN 'Congregations share names, and this one is elsewhere.'
            WHEN 'shared_name' THEN n_sharing || ' EINs share this name, and no place tells them apart.'
            WHEN 'twin' THEN 'Another EIN fits as well.'
        END AS objection
    FROM match_candidates AS candidate
    LEFT JOIN legal_names USING (ein)
    LEFT JOIN match_addresses ON row = address_row
    WHERE rank < $shown
),

shortlists AS (
    SELECT
        query,
        list_transform(list_sort(list({
            rank: rank,
            shown: {
                ein: ein_text, score: score, name: name_raw, variant: variant,
                legal_name: legal_name, address: address, is_active: is_active,
                reason: concat_ws(' ', findings, objection)
            }
        })), lambda candidate: candidate.shown) AS candidates
    FROM candidates
    WHERE tier = 'MAYBE' AND (rank < 2 OR likeness >= 0.4 OR nearness = $street)
    GROUP BY query
),

judged AS (
    SELECT
        query,
        verdict = 'none' AS is_refused,
        CASE WHEN is_refused THEN 'NO' ELSE coalesce(best.tier, 'NO') END AS decided,
        CASE
            WHEN asked.ein IS NULL THEN NULL
            WHEN given_ein IS NULL THEN 'not an EIN'
            WHEN NOT has_name THEN 'no name to check'
            WHEN given.query IS NULL THEN 'not in the reference'
            WHEN given.is_confirmed THEN 'agrees'
            WHEN given.rank = 0 AND given.tier <> 'NO' THEN 'unsure'
            ELSE 'name differs'
        END AS ein_check,
        CASE WHEN decided = 'NO' THEN 0 ELSE 1 END AS runner_up_rank,
        best.score,
        CASE
            WHEN is_refused THEN 'A reviewer found no candidate right.'
            WHEN name IS NULL AND NOT has_name THEN 'The name is blank.'
            WHEN NOT has_name THEN 'The name is a placeholder, or has no words to match.'
            WHEN best.is_picked THEN 'Chosen by a reviewer.'
            WHEN best.is_confirmed THEN best.findings || ' The EIN given agrees.'
            WHEN decided = 'YES' THEN best.findings
            WHEN decided = 'MAYBE' THEN concat_ws(' ', best.findings, CASE
                WHEN given_ein <> best.ein THEN 'The EIN given is another one.'
                ELSE coalesce(best.objection, 'That is too little to be sure.')
            END)
            WHEN best.likeness >= 0.5 THEN concat_ws(' ', 'Nothing on record fits. The runner-up is nearest:',
                lower(best.findings[1]) || best.findings[2:], best.objection
            )
            ELSE 'No name on record is like it.'
        END AS reason
    FROM (SELECT *, query IN (SELECT query FROM match_query_names) AS has_name FROM match_queries) AS asked
    LEFT JOIN (FROM candidates WHERE rank = 0) AS best USING (query)
    LEFT JOIN (FROM match_candidates WHERE is_given) AS given USING (query)
)

SELECT
    answer.ein_text AS ein,
    decided AS tier,
    CASE WHEN is_refused THEN 0 ELSE coalesce(judged.score, 0) END AS score,
    answer.name_raw AS matched_name,
    reason,
    answer.variant AS matched_variant,
    answer.legal_name,
    answer.address AS matched_address,
    answer.is_active,
    runner_up.ein_text AS runner_up_ein,
    runner_up.name_raw AS runner_up_name,
    runner_up.score AS runner_up_score,
    ein_check,
    family_id,
    family_type,
    family_size,
    family_basis,
    candidates
FROM match_rows
JOIN judged USING (query)
LEFT JOIN candidates AS answer
    ON answer.query = judged.query AND answer.rank = runner_up_rank - 1
LEFT JOIN candidates AS runner_up
    ON runner_up.query = judged.query AND runner_up.rank = runner_up_rank
LEFT JOIN match_roll_up ON match_roll_up.query = judged.query
LEFT JOIN shortlists ON shortlists.query = judged.query
ORDER BY match_rows.row
