-- One row for each row that has no EIN of its own, and each name in its entity that has one.
WITH placed AS (
    FROM (SELECT DISTINCT entity, name AS placed_name, own AS ein FROM {rows} WHERE own IS NOT NULL)
    QUALIFY row_number() OVER (PARTITION BY entity ORDER BY placed_name, ein) <= {most_names}
)
SELECT DISTINCT id, name, placed_name, coalesce(tier <> 'NO' AND guess <> ein, false) AS has_other_guess
FROM {rows}
JOIN placed USING (entity)
WHERE own IS NULL
