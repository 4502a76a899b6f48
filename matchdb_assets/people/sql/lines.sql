-- Grain: one row per row of `fields`, with each value in its standard form.
WITH named AS (
    SELECT
        *,
        coalesce(present(name), present(employee_name)) AS person_name,
        nullif(concat_ws(' ', present(first_name), present(middle_name), present(last_name),
            present(suffix)), '') AS assembled_name
    FROM fields
)
SELECT
    row,
    to_ein(ein) AS ein,
    coalesce(
        TRY_CAST(if(strlen(tax_year) = 4, tax_year, NULL) AS SMALLINT),
        TRY_CAST(regexp_extract(tax_year, '(?:19|20)\d\d') AS SMALLINT)
    ) AS tax_year,
    -- A spreadsheet rounds a bare id to 2.01131E+17, which no longer tells returns apart.
    if(contains(object_id, 'E+') OR contains(object_id, 'e+'), NULL, present(object_id)) AS object_id,
    -- The highest-paid employees of a 990-EZ have a table, and so line numbers, of their own.
    if(employee_name <> '', 'HCE-', '') || present(table_id) AS table_id,
    present(filed_at) AS filed_at,
    is_ticked(present(is_amended)) AS is_amended,
    is_ticked(present(is_group_return)) AS is_group_return,
    date_of(present(period_begin)) AS period_begin,
    date_of(present(period_end)) AS period_end,
    coalesce(person_name, present(business_name), assembled_name) AS name,
    person_name IS NULL AND present(business_name) IS NOT NULL AS is_business_name,
    present(title) AS title,
    TRY_CAST(round(coalesce(
        TRY_CAST(pay AS DOUBLE), TRY_CAST(translate(pay, '$, ', '') AS DOUBLE)
    )) AS BIGINT) AS pay,
    salutation, first_name, middle_name, last_name, suffix, gender,
    upper(present(standard_title)) AS standard_title,
    content,
    edition,
    is_withdrawn,
    is_superseded
FROM named
