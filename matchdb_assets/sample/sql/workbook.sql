-- The XML of the rows in `sheet`, and of the strings that they share.
CREATE OR REPLACE TABLE cell AS
SELECT *, regexp_full_match(value, '0|[1-9][0-9]{0,8}') AS is_number
FROM (SELECT row_no, unnest(range(len(cells)))::INTEGER AS column_no, unnest(cells) AS value FROM sheet)
WHERE value IS NOT NULL;

CREATE OR REPLACE TABLE shared_string AS
SELECT
    value,
    row_number() OVER (ORDER BY value) - 1 AS string_no,
    '<si><t>' || replace(replace(value, '&', '&amp;'), '<', '&lt;') || '</t></si>' AS xml
FROM (SELECT DISTINCT value FROM cell WHERE NOT is_number);

CREATE OR REPLACE VIEW row_xml AS
SELECT
    row_no,
    '<row r="' || row_no || '">' || string_agg(
        concat(
            '<c r="',
            CASE WHEN column_no >= 26 THEN chr(64 + column_no // 26) END,
            chr(65 + column_no % 26),
            row_no,
            if(is_number, '"><v>' || value, '" t="s"><v>' || string_no),
            '</v></c>'
        ),
        '' ORDER BY column_no
    ) || '</row>' AS xml
FROM cell
LEFT JOIN shared_string USING (value)
GROUP BY row_no;
