-- The names that an organization or the IRS gave it. A trade name such as N/A is none.
CREATE TEMP VIEW own_name AS
SELECT ein, name_core
FROM name_derived
WHERE variant_class NOT IN ('observed', 'in_care_of') AND name_core <> ''
    AND (variant_class = 'legal' OR NOT name_placeholder);
