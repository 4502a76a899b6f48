FROM main.name_text
