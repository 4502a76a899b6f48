-- One row per program to which a foundation says how to apply.
CREATE VIEW grant_program AS
SELECT
    filer_ein AS ein,
    nullif(concat_ws(
        ', ', nullif(two_lines(street, unit), ''), nullif(city, ''),
        nullif(trim(state || ' ' || postcode_of(zip, country)), ''),
        if(is_abroad(country), upper(country), NULL)
    ), '') AS apply_at,
    nullif(COLUMNS('^(apply_to|phone|email|what_to_send|deadlines|restrictions)$'), '') AS '\0',
    record_key, period, trace_key
FROM filed;
