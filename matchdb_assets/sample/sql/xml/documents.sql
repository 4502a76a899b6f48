-- One row per return of the newest zip, with its XML. An element whose content is NULL is left out.
CREATE MACRO element(tag, content) AS '<' || tag || '>' || content || '</' || tag || '>';
CREATE MACRO leaf(tag, text) AS element(tag, replace(replace(nullif(text::VARCHAR, ''), '&', '&amp;'), '<', '&lt;'));
CREATE MACRO name_lines(one, two) AS concat(leaf('BusinessNameLine1Txt', one), leaf('BusinessNameLine2Txt', two));

WITH written AS (
    SELECT
        *,
        element(concat(if(form = '990', '', 'Recipient'), if("ADDR_CNTR" IS NULL, 'US', 'Foreign'), 'Address'), concat(
            leaf('AddressLine1Txt', "ADDR_L1"), leaf('AddressLine2Txt', "ADDR_L2"), leaf('CityNm', "ADDR_CITY"),
            leaf(if("ADDR_CNTR" IS NULL, 'StateAbbreviationCd', 'ProvinceOrStateNm'), "ADDR_STATE"),
            leaf('CountryCd', "ADDR_CNTR"),
            leaf(if("ADDR_CNTR" IS NULL, 'ZIPCd', 'ForeignPostalCd'), "ADDR_ZIP")
        )) AS address,
        if(
            form = '990PF' AND (true_kind = 'person' OR chance(id, 'one field', 0.2)),
            leaf('RecipientPersonNm', concat_ws(' ', name_1, name_2)),
            element('RecipientBusinessName', name_lines(name_1, name_2))
        ) AS recipient
    FROM xml_line
    WHERE is_in_newest_zip
),
listed AS (
    SELECT
        object_id,
        sum(amount) AS paid,
        string_agg(if(
            form = '990',
            element('RecipientTable', concat(
                recipient, address, leaf('RecipientEIN', true_ein), leaf('CashGrantAmt', amount),
                leaf('PurposeOfGrantTxt', purpose)
            )),
            element('GrantOrContributionPdDurYrGrp', concat(
                recipient, address,
                leaf('RecipientFoundationStatusTxt', status),
                leaf('GrantOrContributionPurposeTxt', purpose), leaf('Amt', amount)
            ))
        ), chr(10) ORDER BY line) AS lines
    FROM written
    GROUP BY object_id
),
filed AS (
    SELECT
        *,
        coalesce(paid, 0) + below(id, 'costs', 20000) AS expenses,
        expenses + below(id, 'surplus', 30000) - 10000 AS revenue,
        20 * expenses AS assets,
        concat(leaf('PersonNm', trustee), leaf('TitleTxt', 'TRUSTEE')) AS officer
    FROM xml_return
    LEFT JOIN listed USING (object_id)
    WHERE is_in_newest_zip
)
SELECT
    object_id,
    concat(
        if(id % 3 = 0, '', chr(65279)),
        '<?xml version="1.0" encoding="utf-8"?>', chr(10),
        '<Return xmlns="http://www.irs.gov/efile" returnVersion="2024v5.0">',
        element('ReturnHeader', concat(
            leaf('ReturnTs', ['2025-11-15', '2025-12-15', '2026-02-15'][1 + filing] || 'T09:00:00-06:00'),
            leaf('TaxPeriodEndDt', year || '-12-31'), leaf('ReturnTypeCd', form),
            leaf('TaxPeriodBeginDt', year || '-01-01'),
            element('Filer', concat(
                leaf('EIN', ein),
                element('BusinessName', name_lines(left(written, 75), NULL)),
                element('USAddress', concat(
                    leaf('AddressLine1Txt', street), leaf('CityNm', upper(city)),
                    leaf('StateAbbreviationCd', state), leaf('ZIPCd', zip)
                ))
            )),
            leaf('TaxYr', year)
        )),
        element('ReturnData', concat(
            element('IRS' || form, concat(leaf('AmendedReturnInd', if(is_amended, 'X', NULL)), CASE form
                WHEN '990' THEN concat(
                    leaf('CYTotalRevenueAmt', revenue), leaf('CYTotalExpensesAmt', expenses),
                    leaf('TotalAssetsEOYAmt', assets), leaf('MissionDesc', mission),
                    element('Form990PartVIISectionAGrp', officer)
                )
                WHEN '990EZ' THEN concat(
                    leaf('TotalRevenueAmt', revenue), leaf('TotalExpensesAmt', expenses),
                    element('Form990TotalAssetsGrp', leaf('EOYAmt', assets)),
                    leaf('PrimaryExemptPurposeTxt', mission), element('OfficerDirectorTrusteeEmplGrp', officer)
                )
                WHEN '990PF' THEN concat(
                    element('AnalysisOfRevenueAndExpenses', concat(
                        leaf('TotalRevAndExpnssAmt', revenue), leaf('TotalExpensesRevAndExpnssAmt', expenses)
                    )),
                    element('Form990PFBalanceSheetsGrp', leaf('TotalAssetsEOYAmt', assets)),
                    element('OfficerDirTrstKeyEmplInfoGrp', element('OfficerDirTrstKeyEmplGrp', officer)),
                    element('SupplementaryInformationGrp', lines)
                )
                ELSE leaf('TotalUBTIAmt', revenue)
            END)),
            element('IRS990ScheduleI', if(form = '990', lines, NULL))
        )),
        '</Return>'
    )
FROM filed
ORDER BY object_id
