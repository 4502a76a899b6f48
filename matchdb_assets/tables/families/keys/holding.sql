-- The keys that shared_key counts. An EIN may hold one in several rows.
CREATE TEMP VIEW holding AS
FROM (
    SELECT ein, 'place' AS kind, street_key || '|' || zip5 AS key
    FROM address_compact
    WHERE street_key <> '' AND zip5 <> ''
    UNION ALL
    SELECT ein, kind, site_key FROM website SEMI JOIN entity USING (ein)
)
WHERE NOT is_placeholder(ein);
