-- The lines of the returns that count. A return with no lines still replaces an earlier one.
CREATE TEMP VIEW copies AS
SELECT
    ein, record_key, source, part, period, max(filed_at) AS filed_at,
    bool_or(is_amended) AS is_amended, bool_or(is_group_return) AS is_group_return,
    min(period_begin) AS period_begin, max(period_end) AS period_end
FROM (
    FROM grant_filed
    UNION ALL BY NAME
    FROM filed_return SEMI JOIN grant_filed USING (ein)
)
WHERE closed_in IS NULL
GROUP BY ALL;

CREATE TEMP TABLE counted_line AS
SELECT
    ein, period AS tax_year, record_key AS object_id, form, stated_ein, name_1, name_2,
    is_in_person_field, street, city, state, zip, country, status, amount, noncash_amount, purpose,
    row_number() OVER (
        PARTITION BY ein, record_key ORDER BY strlen(trace_key), trace_key, first_seq, log_row
    ) AS line
FROM grant_filed
SEMI JOIN counted('copies') USING (ein, record_key, source, part)
WHERE closed_in IS NULL;
