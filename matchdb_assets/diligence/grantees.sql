-- One row per row of `answer`, in order: the facts that rules.toml asks about, and those it quotes.
WITH dated AS (
    SELECT
        *,
        ein_check IS DISTINCT FROM 'agrees' AND NOT starts_with(reason, 'Chosen') AS is_by_name,
        is_subordinate OR group_exemption_number IS NOT NULL AS is_group_member,
        -- An e-Postcard names the year in which its period began.
        (postcard_year + (right(coalesce(tax_period, '12'), 2) <> '12')::INTEGER)::VARCHAR
            || '-' || right(coalesce(tax_period, '12'), 2) AS postcard_period,
        greatest(tax_period, postcard_period) AS last_period,
        strftime(greatest(ruling_date, reinstatement_date), '%Y-%m') AS recognized,
        -- The third return is due on the 15th day of the fifth month after its year.
        try_strptime(greatest(last_period, recognized) || '-15', '%Y-%m-%d')::DATE
            + INTERVAL 41 MONTH AS due
    FROM answer
)

SELECT
    CASE
        WHEN tier = 'MAYBE' THEN 'match in doubt'
        WHEN active AND exempt_status IN $in_force THEN 'listed'
        WHEN reviewed_as IN ('government', 'church') THEN 'recorded'
        WHEN exempt_status = 'revoked' THEN 'revoked'
        WHEN tier = 'NO' THEN 'no match'
        WHEN exempt_status = 'no longer listed' THEN 'no longer listed'
        WHEN exempt_status IS NULL THEN 'on no list'
        ELSE 'not in the master file'
    END AS status,
    -- What a reviewer recorded it as, or else what its name looks like.
    coalesce(reviewed_as, row_kind, '') AS kind,
    coalesce(exempt_status = 'revoked', false) AS is_revoked,
    sanction IS NOT NULL AS is_sanctioned,
    lacking_state IS NOT NULL AS is_state_lacking,
    coalesce(ein_check = 'name differs' AND ein_owner IS NOT NULL, false) AS has_anothers_ein,
    tier = 'YES' AND starts_with(reason, $host) AS is_hosted,
    coalesce(row_kind = 'business' AND is_by_name AND NOT regexp_matches(legal_name, '\bL ?L ?[CP]\b|\bL ?P$|LIMITED'), false)
        AS is_named_as_a_company,
    is_by_name AND contains(reason, '; another state.') AS is_in_another_state,
    -- `check` sets it for a row of an earlier output.
    false AS was_held_back,
    coalesce(look_again <= $today, false) AS is_due,
    coalesce(left_pub78_after IS NOT NULL AND is_deductible IS NULL, false) AS is_dropped_from_pub78,
    coalesce(strftime(termination_date, '%Y-%m') >= coalesce(last_period, ''), false) AS has_closed,
    -- With those that the Code treats as a 501(c)(3), or may: a government's, and a charitable trust.
    coalesce(subsection, '00') IN ('00', '01', '03', '50', '60', '70', '71', '91') AS is_charity,
    charity_class IS NOT NULL AS has_class,
    CASE
        WHEN is_deductible IS NULL THEN 'unknown'
        WHEN NOT is_deductible THEN 'not deductible'
        WHEN deductibility_code = '4' THEN 'by treaty'
        WHEN state IS NULL OR contains(deductibility_codes, 'FORGN') THEN 'abroad'
        WHEN "limit" IS NOT NULL THEN 'limited'
        ELSE 'deductible'
    END AS gifts,
    -- A member that has never filed is probably in its group's return.
    coalesce(
        (filing_requirement_code IN ('01', '02') OR pf_filing_requirement_code = '1')
            AND NOT (is_group_member AND last_period IS NULL)
            AND strftime(due - INTERVAL 1 YEAR, '%Y-%m') <= as_of,
        false
    ) AS is_near_revocation,
    if(
        last_period >= coalesce(recognized, ''),
        'after that for the year to ' || last_period,
        'since it was recognized in ' || recognized
    ) AS last_return,
    strftime(due, '%Y-%m-%d') AS revocation_due,
    concat_ws(
        ', held by ',
        coalesce('group exemption ' || group_exemption_number, 'a group exemption'),
        parent_name
    ) AS "group",
    coalesce(legal_name, 'the holder of ' || ein[5:]) AS legal_name,
    is_group_member, coalesce(subsection, '00') AS subsection, foundation_code, status_code, charity_class, org_type, "limit",
    status_date, termination_date, look_again, sanction, ein_owner
FROM dated
ORDER BY position
