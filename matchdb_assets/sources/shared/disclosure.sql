-- One row per line that names a relative, by EIN or by name alone.
CREATE VIEW relative AS
SELECT
    * RENAME (filer_ein AS ein, ein AS related_ein),
    nullif(two_lines(name_1, name_2), '') AS related_name,
    getvariable('relation') AS relation,
    getvariable('evidence') AS evidence,
    getvariable('edge_tag') AS edge_tag
FROM filed;

CREATE VIEW disclosure AS
SELECT ein, related_ein, related_name, relation, evidence, edge_tag, record_key, period
FROM relative;
