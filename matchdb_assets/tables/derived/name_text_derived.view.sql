SELECT
    *,
    make_name_text_id(name_raw) AS name_text_id,
    getvariable('name_signature') AS normalize_signature
FROM stored.name_text_derived
