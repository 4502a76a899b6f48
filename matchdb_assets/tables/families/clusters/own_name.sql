CREATE TEMP VIEW own_name AS
SELECT ein, name_key FROM name_compact WHERE variant_class IN ('legal', 'dba');
