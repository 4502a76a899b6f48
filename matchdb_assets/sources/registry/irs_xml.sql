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
