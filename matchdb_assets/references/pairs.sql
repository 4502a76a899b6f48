-- Each EIN's best trade name, which rides on its legal rows.
CREATE TEMP TABLE dba_column AS
SELECT ein, best.name_raw AS dba, best.name_key AS dba_key
FROM (
    SELECT
        ein,
        min(struct_pack(
            corroboration := -n_corroborators, recency := -if(is_open, 9999, last_year),
            support := -n_obs, name_raw, name_key
        )) AS best
    FROM usable_name
    SEMI JOIN (FROM chosen_name WHERE variant_class = 'legal') USING (ein)
    WHERE variant_class = 'dba' AND getvariable('dba_as') = 'column' AND is_chosen('names', 'dba')
    GROUP BY ein
);

-- One row per row of the reference, still narrow. Its audience is the specs that have it: `observed`
-- ones only, `both` those and the same without observed names and addresses, or only those `legal`.
CREATE TEMP VIEW pair AS
WITH emitted AS MATERIALIZED (
    FROM chosen_name AS name
    ANTI JOIN dba_column
        ON name.ein = dba_column.ein AND name.name_key = dba_key AND variant_class = 'dba'
),

own AS NOT MATERIALIZED (FROM chosen_address WHERE NOT is_observed),

-- Others' addresses for an organization's own name need the same corroboration as their names.
written AS MATERIALIZED (
    SELECT
        name.ein, name_id, name_raw, variant_class, class_rank,
        address_id, address_class, street_key, zip_raw
    FROM emitted AS name
    JOIN chosen_address AS address ON name.ein = address.ein AND name_key = link_key
    WHERE variant_class = 'observed' OR (
        is_corroborated(address.n_corroborators) AND NOT EXISTS (
            FROM own
            WHERE own.ein = address.ein AND own.street_key = address.street_key
                AND own.zip_raw = address.zip_raw
        )
    )
)

SELECT *, 'observed' AS audience FROM written
UNION ALL
SELECT
    ein, name_id, name_raw, variant_class, class_rank,
    address_id, address_class, street_key, zip_raw,
    CASE
        WHEN variant_class = 'observed' THEN 'observed'
        WHEN address_id IS NULL AND name_id IN (SELECT name_id FROM written) THEN 'legal'
        ELSE 'both'
    END
FROM emitted
ANTI JOIN (FROM written WHERE variant_class = 'observed') USING (name_id)
LEFT JOIN own USING (ein);
