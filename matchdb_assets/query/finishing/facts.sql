-- One row per row of `decided`, in order: its decision, and the facts of its EIN. An EIN that came
-- with no name is the answer as it stands, if the release has it.
WITH wanted AS MATERIALIZED (
    SELECT
        *,
        tier = 'NO' AND ein_check = 'no name to check' AND verdict IS NULL AS is_bare,
        if(is_bare, to_ein(given), ein) AS key
    FROM decided
),

facts AS (
    SELECT
        * RENAME (ein AS key),
        nullif(concat_ws(', ', street, city, nullif(concat_ws(' ', state, zip5), '')), '')
            AS current_address
    FROM (FROM main.standing WHERE ein IN ($eins))
    LEFT JOIN (FROM main.profile WHERE ein IN ($eins)) USING (ein)
),

joined AS (
    SELECT wanted.*, facts.* EXCLUDE (key), is_bare AND facts.key IS NOT NULL AS is_taken
    FROM wanted
    LEFT JOIN facts ON facts.key = wanted.key
)

SELECT * REPLACE (
    if(is_taken, key, ein) AS ein,
    if(is_taken, 'YES', tier) AS tier,
    if(is_taken, 1, score) AS score,
    if(is_taken, name, legal_name) AS legal_name,
    if(is_taken, name, ein_owner) AS ein_owner,
    if(is_taken, active, is_active) AS is_active,
    if(is_bare AND NOT is_taken, 'not in the reference', ein_check) AS ein_check,
    concat_ws(
        ' ',
        CASE
            WHEN is_taken THEN 'The EIN given is on record.'
            WHEN is_bare THEN 'The EIN given is not in this release.'
            WHEN tier = 'NO' AND ein_check = 'not an EIN' AND NOT has_names
                THEN 'It is not an EIN, which has nine digits.'
            WHEN tier = 'NO' AND ein_check IS NULL AND NOT has_names THEN 'The EIN is blank.'
            -- The matcher knows only that it once was. The status says whether it still is.
            ELSE replace(reason, ' The IRS revoked its exemption.', '')
        END,
        CASE
            WHEN exempt_status = 'revoked' THEN 'Its exemption was revoked on ' || status_date || '.'
            WHEN exempt_status = 'no longer listed'
                THEN 'It is no longer listed by the IRS, which last had it in ' || status_date || '.'
            WHEN NOT is_deductible THEN 'Gifts to it are not deductible.'
        END
    ) AS reason
)
FROM joined
ORDER BY row
