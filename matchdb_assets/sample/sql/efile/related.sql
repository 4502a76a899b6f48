-- One row per related tax-exempt organization on Schedule R: each member of a system lists the
-- others, as their common head office spells them.
WITH weighted AS (
    SELECT tax_return.*, head, system_size, scaled(relations, 10) AS n_rows, system_size AS weight
    FROM tax_return
    JOIN system USING (id)
),
mentions AS (
    SELECT
        object_id, id, year, line, head,
        CASE
            WHEN line < system_size - 1 OR chance(id, 'lists itself', 0.1) AND line < system_size
            THEN head + 8 * (((id - head) // 8 + 1 + line) % system_size)
            ELSE first_of('small') + below(head, line, scaled(24000, 10))
        END AS meant,
        -- A spelling lasts about twelve years.
        mix(meant, (year + meant % 12) // 12) AS voice
    FROM dealt(weighted)
)
SELECT
    object_id,
    line,
    true_ein,
    CASE WHEN chance(voice, 'no ein', 0.035) THEN 'no_ein' END AS true_error,
    CASE WHEN true_error IS NULL THEN true_ein END AS "EIN",
    name_1 AS "NAME_L1",
    name_2 AS "NAME_L2",
    COLUMNS('^ADDR_'),
    any_of(voice, 'controlled', ['true', '1', 'X', 'false', '0', NULL]) AS "CTRL_512_X",
    CASE WHEN meant = head THEN 'N/A' END AS "CTRL_NA",
    CASE WHEN meant <> head THEN (SELECT legal FROM filer WHERE filer.id = said.head) END AS "CTRL_NAME_L1",
    state AS "DMCL_STATE",
    "ADDR_CNTR" AS "DMCL_CNTR",
    '501(C)(3)' AS "EXEMPT_CODE",
    any_of(meant, 'status', ['LINE 3', 'LINE 7', 'LINE 10', 'LINE 12A, I']) AS "PCSTAT",
    upper(favourite(meant, 'activity', 'cause', 5)) AS "PRIMARY_ACT"
FROM written_down(mentions) AS said
