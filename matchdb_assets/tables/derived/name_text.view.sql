SELECT *, make_name_text_id(name_raw) AS name_text_id FROM stored.name_text
