-- One row per EIN found. With `as_of`, `active` is whether the BMF listed it then. That is unknown
-- if the month is not on record, and the months on either side say what is known.
WITH named AS (
    SELECT
        ein,
        arg_min(name_raw, (variant_class <> 'legal', source <> 'bmf', -n_obs, name_raw)) AS name
    FROM stored.name
    WHERE is_wanted(ein)
    GROUP BY ein
),

dated AS (
    SELECT
        *,
        is_listed_in(month_before, first_vintage, if(active, NULL, last_vintage), spells)
            AS is_listed_before,
        is_listed_in(month_after, first_vintage, if(active, NULL, last_vintage), spells)
            AS is_listed_after
    FROM main.entity, around()
    WHERE is_wanted(ein)
)

SELECT
    * EXCLUDE (spells, n_seed_vintages) REPLACE (
        CASE
            WHEN getvariable('as_of') IS NULL THEN active
            WHEN month_before = month_after THEN is_listed_before
        END AS active
    ),
    not_checked_if(dated.active) AS not_checked
FROM dated
LEFT JOIN named USING (ein)
ORDER BY place_of(ein)
