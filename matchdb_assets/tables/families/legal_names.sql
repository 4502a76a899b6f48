-- One legal name for each EIN of a table: the BMF's, else the one last used.
CREATE TEMP MACRO legal_names_of(eins) AS TABLE
SELECT ein, best.name_raw, best.name_id
FROM (
    SELECT
        ein,
        min(struct_pack(
            is_second_hand := source <> 'bmf', age := -if(is_open, 9999, last_year),
            name_raw, name_id
        )) AS best
    FROM name
    SEMI JOIN query_table(eins) USING (ein)
    WHERE variant_class = 'legal'
    GROUP BY ein
);
