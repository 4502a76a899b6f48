-- One row per EIN. Standing is the latest word, so there is none for an `as_of` in the past.
SELECT *, not_checked_if(active) AS not_checked
FROM main.standing
LEFT JOIN grouped USING (ein)
WHERE is_wanted(ein) AND coalesce(
    getvariable('as_of')::VARCHAR >= (SELECT max(newest_month) FROM main.tag_vintage), true
)
ORDER BY place_of(ein)
