-- One row per filer and recipient, dated by the latest return that names it.
WITH counted AS (
    SELECT
        *,
        (ein, record_key) IN (SELECT ein, record_key FROM final_return WHERE closed_in IS NULL)
            AS is_final_return
    FROM transfer
    ANTI JOIN replaced_return USING (ein, record_key)
    -- One that sells a building and goes on has no successor.
    WHERE closed_in IS NULL AND (basis = 'liquidation' OR is_final_return)
    -- A return may be in several files, and may list the same assets in both parts.
    QUALIFY rank() OVER (
        PARTITION BY ein, record_key
        ORDER BY basis = 'disposition', source, part
    ) = 1
),

-- A recipient of several assets often has its EIN on one line only.
identified AS (
    SELECT
        * REPLACE (if(amount < 0, NULL, amount) AS amount),
        light_key(successor_name) AS name_lk,
        coalesce(successor_ein, min(successor_ein) OVER (PARTITION BY ein, name_lk)) AS known_ein
    FROM counted
),

summed AS (
    SELECT
        ein,
        known_ein AS successor_ein,
        sum(identified.amount)::BIGINT AS amount,
        round(
            sum(identified.amount) / nullif(sum(sum(identified.amount)) OVER (PARTITION BY ein), 0), 3
        ) AS share,
        max(struct_pack(
            tax_year := period, object_id := record_key, successor_name, successor_city,
            successor_state, basis, is_final_return, source
        )) AS latest
    FROM identified
    GROUP BY ein, known_ein, coalesce(known_ein, name_lk)
)

SELECT
    * EXCLUDE (latest),
    unnest(latest),
    row_number() OVER (
        PARTITION BY ein ORDER BY amount DESC NULLS LAST, successor_ein NULLS LAST, latest
    ) AS rank
FROM summed
WHERE latest.successor_name IS NOT NULL
