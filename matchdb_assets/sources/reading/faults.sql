-- One row per record of a file that DuckDB could not split. An open quote makes one of many lines.
CREATE OR REPLACE TEMP TABLE fault AS
SELECT
    line::BIGINT + $lines_above AS line,
    arg_min(error_message, (column_idx, error_message)) AS detail,
    bool_and(error_type = 'TOO MANY COLUMNS') AS is_too_wide,
    trim(min(csv_line), e'\r\n') AS text,
    if(bool_or(error_type = 'UNQUOTED VALUE'), len(string_split(text, e'\n')), 1) AS n_lines,
    -- DuckDB keeps only so much of a record, so the lines of a longer one cannot be counted.
    bool_or(error_type NOT IN ('TOO MANY COLUMNS', 'MISSING COLUMNS') AND strlen(csv_line) >= 9990)
        AS is_endless,
    max(line_byte_position + strlen(csv_line)) AS end_byte
FROM reject_errors
JOIN reject_scans USING (scan_id, file_id)
WHERE file_path = $path AND trim(csv_line, e' \t\r\n') <> ''
GROUP BY reject_errors.line
