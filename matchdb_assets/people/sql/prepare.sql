-- Grain: one row per line. Needs every line of an organization's tax year.
WITH filed AS (
    SELECT *, coalesce(object_id, filed_at, '') AS filing FROM lines
),

parsed AS (
    SELECT
        filed.*,
        names AS parts,
        coalesce(filed.standard_title, titles.standard_title) AS title_parsed,
        coalesce(filed.first_name <> '' OR filed.last_name <> '', false) AS is_parsed_already
    FROM filed
    LEFT JOIN names USING (name)
    LEFT JOIN titles USING (title)
),

filings AS (
    SELECT
        ein, tax_year, filing,
        -- Older exports give the id bare, or inside an address.
        coalesce('OID-' || nullif(regexp_extract(filing, '\d{18}'), ''), filing) AS return_id,
        coalesce(
            TRY_CAST(max(filed_at) AS TIMESTAMPTZ)::TIMESTAMP,
            try_strptime(max(filed_at), ['%m/%d/%Y %H:%M', '%m/%d/%Y %H:%M:%S', '%m/%d/%Y'])
        ) AS filed_instant,
        bool_or(is_amended) AS is_amended,
        bool_or(is_withdrawn) AS is_withdrawn,
        -- Some software files a whole board in the business-name column.
        count_if(is_business_name AND parts.has_given_name) > greatest(count(*) / 2, 1)
            AS lists_people_as_businesses
    FROM parsed
    GROUP BY ein, tax_year, filing
),

ranked_filings AS (
    SELECT
        *,
        is_withdrawn OR return_id <> first_value(return_id) OVER (
            PARTITION BY ein, tax_year
            ORDER BY is_withdrawn, filed_instant DESC NULLS LAST, is_amended DESC, return_id DESC
        ) AS is_superseded
    FROM filings
),

-- A line comes twice from overlapping files, or from a table with a row for each of its titles.
reused_keys AS (
    SELECT ein, object_id, table_id, min(name) IS NOT DISTINCT FROM max(name) AS is_one_line
    FROM lines
    WHERE object_id IS NOT NULL AND table_id IS NOT NULL
    GROUP BY ein, object_id, table_id
    HAVING count(*) > 1
),

repeats AS (
    SELECT row, row_number() OVER (
        PARTITION BY ein, object_id, table_id
        ORDER BY title_parsed IN ('BOARD MEMBER', 'OTHER'), title_parsed, content, row
    ) AS nth
    FROM parsed
    JOIN reused_keys USING (ein, object_id, table_id)
    WHERE is_one_line
    QUALIFY nth > 1
),

-- A line with no key of its own is known by what it says, so that its position never matters.
records AS (
    SELECT
        row, filing, ein, tax_year, pay, content,
        concat(coalesce(ein, 'EIN-'), '-Y-', tax_year, '-NAME-', replace(upper(canon(name)), ' ', '-'),
            '-TITLE-', replace(upper(canon(title)), ' ', '-')) AS record
    FROM filed
    LEFT JOIN reused_keys USING (ein, object_id, table_id)
    WHERE object_id IS NULL OR table_id IS NULL OR NOT is_one_line
),

numbered_records AS (
    SELECT
        row,
        record || coalesce('-D' || nullif(row_number() OVER (
            PARTITION BY filing, record ORDER BY pay DESC, content, row
        ), 1), '') AS record
    FROM records
)

SELECT
    parsed.row,
    parsed.ein,
    parsed.tax_year,
    filings.return_id AS object_id,
    parsed.table_id,
    filings.filed_instant AS filed_at,
    coalesce(
        filings.return_id || '|' || numbered_records.record,
        parsed.object_id || '|' || parsed.table_id || coalesce('-D' || repeats.nth, '')
    ) AS line_key,
    CASE
        WHEN parsed.ein IS NULL THEN 'no_ein'
        WHEN parsed.tax_year IS NULL THEN 'no_year'
        WHEN repeats.row IS NOT NULL THEN 'repeated_line'
        WHEN parsed.name IS NULL THEN 'no_name'
        WHEN parts.kind <> 'person' THEN parts.kind
        WHEN is_business_name AND NOT lists_people_as_businesses
            AND NOT (parts.has_given_name AND coalesce(strlen(parts.middle) = 1, false))
            THEN 'institution'
        ELSE 'person'
    END AS kind,
    filings.is_superseded AND parsed.ein IS NOT NULL AND parsed.tax_year IS NOT NULL AS is_superseded,
    parsed.is_withdrawn,
    parsed.edition,
    parsed.name,
    parsed.title,
    parsed.pay,
    nullif(coalesce(if(is_parsed_already, salutation, NULL), parts.salutation), '') AS salutation,
    nullif(coalesce(if(is_parsed_already, first_name, NULL), parts.first), '') AS first_name,
    nullif(coalesce(if(is_parsed_already, middle_name, NULL), parts.middle), '') AS middle_name,
    nullif(coalesce(if(is_parsed_already, last_name, NULL), parts.last), '') AS last_name,
    nullif(coalesce(if(is_parsed_already, suffix, NULL), parts.suffix), '') AS suffix,
    nullif(coalesce(gender, parts.gender), '') AS gender,
    title_parsed AS standard_title
FROM parsed
JOIN ranked_filings AS filings
    ON filings.filing = parsed.filing
    AND filings.ein IS NOT DISTINCT FROM parsed.ein
    AND filings.tax_year IS NOT DISTINCT FROM parsed.tax_year
LEFT JOIN repeats ON repeats.row = parsed.row
LEFT JOIN numbered_records ON numbered_records.row = parsed.row
