-- One row per organization that wound up, and left most of its assets to one other.
SELECT
    ein_number(ein) AS ein,
    coalesce(ein_number(successor_ein), 0) AS other,
    successor_name,
    tax_year
FROM stored.succession
QUALIFY rank = 1 AND (share >= 0.5 OR count(*) OVER (PARTITION BY succession.ein) = 1)
    -- One word and no EIN is a filler.
    AND (other > 0 OR contains(successor_name, ' '))
ORDER BY 1
