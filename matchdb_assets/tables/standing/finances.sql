-- One row per EIN: the figures in the newest BMF that lists it.
WITH newest AS (
    SELECT ein, unnest(max(struct_pack(
        until := listed_until(kind, last_vintage, stated_last, live_until, seed_month),
        is_snapshot := kind = 'snapshot',
        period := coalesce(tax_period, ''),
        tax_period, assets, income, revenue
    )))
    FROM latest_return
    JOIN horizon USING (source)
    WHERE kind = 'snapshot' OR closed_in IS NULL
    GROUP BY ein
)

FROM newest WHERE tax_period IS NOT NULL OR coalesce(assets, income, revenue) IS NOT NULL
