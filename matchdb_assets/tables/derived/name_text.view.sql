SELECT name_raw, make_name_text_id(name_raw) AS name_text_id
FROM (SELECT DISTINCT name_raw FROM ledger.obs WHERE name_raw <> '')
