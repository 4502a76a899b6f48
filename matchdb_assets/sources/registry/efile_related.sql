-- Part II also says who controls each relative.
CREATE OR REPLACE VIEW disclosure AS
SELECT
    ein, related_ein, related_name, relation, evidence, edge_tag, record_key, period,
    is_ticked(controlled) AS is_controlled,
    CASE WHEN upper(controller_1) NOT IN ('', 'N/A', 'NA', 'NONE')
        THEN two_lines(controller_1, controller_2)
    END AS controlling_name
FROM relative;
