-- One row per member that a group return lists.
WITH weighted AS (
    SELECT *, scaled(in_step(relations, 30143), 4) AS n_rows, 1 + 300 // (id // 11 + 3) AS weight
    FROM tax_return
    WHERE files_for_group(id)
),
mentions AS (
    SELECT object_id, lines.id, year, line, member.id AS meant, mix(meant, 'listing') AS voice
    FROM dealt(weighted) AS lines
    JOIN (SELECT DISTINCT central AS id, n_members FROM member) AS sizes USING (id)
    JOIN member ON central = lines.id AND member_no = (line + year // 3 * 14) % sizes.n_members
)
SELECT
    object_id,
    line,
    true_ein,
    CASE WHEN line > 1 AND chance(voice, 'no ein', 0.045) THEN 'no_ein' END AS true_error,
    CASE WHEN true_error IS NULL THEN true_ein END AS "EIN",
    name_1 AS "NAME_L1",
    name_2 AS "NAME_L2",
    "ADDR_L1",
    CASE WHEN year > 2009 THEN "ADDR_L2" END AS "ADDR_L2",
    "ADDR_CITY",
    "ADDR_STATE",
    "ADDR_ZIP",
    upper(left(name, 4)) AS "NAME_CTRL"
FROM written_down(mentions)
