-- One row per row of name.
SELECT ein, name_id, source, variant_class, name_text_derived.*
FROM name
JOIN name_text_derived USING (name_raw)
