-- One row per distinct name, retracted ones included.
SELECT DISTINCT name_raw FROM obs WHERE name_raw <> ''
