-- Grain: one row per live line, of one copy of each return. The IRS's zips repeat returns. One that
-- upstream has withdrawn, as it may when an amendment arrives, stays as it last stood, because
-- people's ids may be anchored in it.
WITH copies AS (
    SELECT
        officer_return.*,
        withdrawn_after IS NOT NULL AS is_withdrawn,
        is_withdrawn OR replaced_by IS NOT NULL AS is_superseded
    FROM officer_return
    LEFT JOIN (SELECT ein, record_key AS object_id, replaced_by FROM replaced_return) USING (ein, object_id)
    QUALIFY row_number() OVER (
        PARTITION BY ein, object_id ORDER BY is_withdrawn, strlen(part) > 4, part
    ) = 1
)

FROM officer_filed
JOIN copies USING (ein, object_id, part)
WHERE closed_in IS NULL OR last_seq = withdrawn_after
