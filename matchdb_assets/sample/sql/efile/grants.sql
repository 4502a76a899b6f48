-- One row per grant on Schedule I. A few grantmakers make most grants, and a grantee is kept for
-- about three years. `true_error` names the habit behind a wrong EIN or name.
WITH weighted AS (
    SELECT *, scaled(grants, 20) AS n_rows, (1e7 * (id // 8 + 2) ** -0.85)::BIGINT AS weight
    FROM tax_return
    WHERE makes_grants(id) AND NOT (year = 2025 AND id < first_of('filer'))
),
slots AS (
    SELECT
        object_id, id, year, line, is_amended,
        mix(mix(id, line), (year + line) // 3) AS slot,
        CASE
            WHEN chance(slot, 'error', 0.002) THEN 'placeholder_name'
            WHEN chance(slot, 'error', 0.005) THEN 'placeholder_ein'
            WHEN chance(slot, 'error', 0.008) THEN 'own_ein'
            WHEN chance(slot, 'error', 0.012) THEN 'parent_ein'
            WHEN chance(slot, 'error', 0.022) THEN 'sponsor_ein'
            WHEN chance(slot, 'error', 0.089) THEN 'no_ein'
        END AS true_error
    FROM dealt(weighted)
),
mentions AS (
    SELECT
        *,
        CASE
            WHEN true_error = 'parent_ein'
            THEN first_of('member') + below(slot, 'grantee', first_of('lapsed member') - first_of('member'))
            WHEN true_error IN ('sponsor_ein', 'no_ein') OR chance(slot, 'unlisted', 0.165)
            THEN first_of('grantee') + below(slot, 'grantee', first_of('revoked') - first_of('grantee'))
            WHEN chance(slot, 'unlisted', 0.18) THEN below(slot, 'grantee', first_of('lapsed'))
            ELSE first_of('filer') + zipf(slot, 'grantee', first_of('member'), scaled(120, 3))
        END AS meant,
        -- An amended return corrects a few of its lines.
        mix(mix(id, meant), is_amended AND chance(slot, 'corrected', 0.3)) AS voice
    FROM slots
),
misattributed AS (
    SELECT
        mentions.object_id,
        mentions.line,
        holder.ein AS wrong_ein
    FROM mentions
    JOIN org AS grantee ON grantee.id = meant
    JOIN org AS holder ON holder.id = CASE true_error
        WHEN 'own_ein' THEN mentions.id
        WHEN 'parent_ein' THEN grantee.central
        WHEN 'sponsor_ein' THEN first_of('filer') + 2 + 8 * below(meant, 'sponsor', scaled(3600, 2))
    END
    WHERE true_error IN ('own_ein', 'parent_ein', 'sponsor_ein')
)
SELECT
    object_id,
    line,
    true_ein,
    true_error,
    CASE true_error
        WHEN 'no_ein' THEN NULL
        WHEN 'placeholder_ein' THEN pick(id, 'placeholder', 'placeholder_ein')
        ELSE coalesce(wrong_ein, true_ein)
    END AS "EIN",
    if(true_error = 'placeholder_name', pick(slot, 'placeholder', 'placeholder_name'), name_1) AS "NAME_L1",
    if(true_error = 'placeholder_name', NULL, name_2) AS "NAME_L2",
    COLUMNS('^ADDR_'),
    any_of(id, 'section', ['501(C)(3)', '501(C)(3)', '501(c)(3)', '501C3', '3']) AS "IRC_SECTION",
    floor(5000 * exp(5 * draw(slot, year) ** 3))::BIGINT::VARCHAR AS "AMT_CASH",
    CASE WHEN chance(slot, 'in kind', 0.04) THEN below(slot, year, 90000)::VARCHAR END AS "AMT_NONCSH",
    CASE WHEN chance(slot, 'in kind', 0.04) THEN 'FOOD, SUPPLIES' END AS "DESC_NONCSH",
    CASE WHEN chance(slot, 'in kind', 0.04) THEN 'FMV' END AS "MOV",
    if(chance(id, 'explains', 0.2), sentence(slot), favourite(id, 'purpose', 'purpose', 1)) AS "PURPOSE"
FROM written_down(mentions)
LEFT JOIN misattributed USING (object_id, line)
