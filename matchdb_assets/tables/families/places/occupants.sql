-- Addresses that an organization or the IRS gave, and where somebody could knock.
CREATE TEMP VIEW located AS
SELECT *, norm_address_key(street_key, zip5, is_po_box, is_mail_only) AS place_key
FROM address_derived
WHERE variant_class <> 'observed' AND place_key <> '';

CREATE TEMP TABLE shared_place AS
SELECT place_key FROM located WHERE variant_class <> 'historical'
GROUP BY place_key
HAVING min(ein) < max(ein);

-- One row per address, past or present, at a place that is shared now.
CREATE TEMP TABLE history AS
WITH here AS (
    SELECT
        place_key, ein, address_id, variant_class <> 'historical' AS is_occupied,
        street_unit_id, starts_with(street_unit, 'PMB ') AS is_pmb
    FROM located
    SEMI JOIN shared_place USING (place_key)
),

newest AS (
    SELECT tag AS source, max(coalesce(seed_month, vintage)) AS month
    FROM source_vintage
    JOIN horizon USING (source)
    GROUP BY tag
)

SELECT
    here.*,
    try_cast(left(first_vintage, 4) AS INTEGER) AS first_year,
    try_cast(left(if(is_open, month, last_vintage), 4) AS INTEGER) AS last_year,
    upper(state) IN ('AA', 'AE', 'AP') OR upper(city_raw) IN ('APO', 'FPO', 'DPO') AS is_military
FROM address
JOIN here USING (address_id)
LEFT JOIN newest USING (source);

CREATE TEMP TABLE tenancy AS
SELECT place_key, ein, max(street_unit_id) IS NOT NULL AS has_unit, bool_or(is_pmb) AS is_pmb
FROM history
WHERE is_occupied
GROUP BY place_key, ein;

-- One row per in-care-of name of an occupant that is a firm's or a bank's.
CREATE TEMP TABLE agent AS
SELECT ein, name_key, regexp_matches(name_full, getvariable('bank_words')) AS is_bank
FROM name_derived
SEMI JOIN tenancy USING (ein)
WHERE variant_class = 'in_care_of' AND NOT name_placeholder
    AND regexp_matches(name_full, getvariable('bank_words') || '|' || getvariable('firm_words'));

-- One row per place and EIN that is there now.
CREATE TEMP TABLE occupant AS
SELECT
    tenancy.*, layer, group_exemption_number, name_key, is_bank,
    is_bank IS NOT NULL AS has_agent,
    ein IN (SELECT group_central_ein FROM entity_group) AS is_central
FROM tenancy
JOIN entity USING (ein)
LEFT JOIN (
    SELECT legal.ein, name_key
    FROM (FROM name_derived WHERE variant_class = 'legal')
    JOIN legal_names_of('tenancy') AS legal USING (name_id)
) USING (ein)
LEFT JOIN (SELECT ein, bool_or(is_bank) AS is_bank FROM agent GROUP BY ein) USING (ein);
