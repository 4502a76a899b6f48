CREATE VIEW filed_return AS
SELECT
    filer_ein AS ein,
    form,
    date_of(filed.period_begin) AS period_begin,
    date_of(filed.period_end) AS period_end,
    coalesce(is_ticked(filed.is_amended), false) AS is_amended,
    coalesce(is_ticked(group_return), false) AS is_group_return,
    dollars_of(filed.revenue) AS revenue,
    dollars_of(filed.expenses) AS expenses,
    dollars_of(filed.assets) AS assets,
    record_key, period, filed_at
FROM filed;

CREATE VIEW return_lines AS
SELECT
    filer_ein AS ein,
    dollars_of(COLUMNS(
        '^(contributions|program_revenue|.*_expenses|salaries|grants_paid|liabilities|net_assets|employees)$'
    )) AS '\0',
    record_key, period
FROM filed;

CREATE VIEW terms_of_grants AS
SELECT filer_ein AS ein, is_ticked(filed.is_preselected) AS is_preselected, record_key, period
FROM filed
WHERE form = '990PF';
