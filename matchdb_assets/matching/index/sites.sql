-- One row per EIN and site whose first label may be a name. A page on a shared host has none, and
-- LIBRARY in library.elm.edu is nobody's. A domain that many give is their parent's.
SELECT unnest(list(DISTINCT ein)) AS ein, site_key
FROM website
WHERE kind = 'website' AND NOT contains(site_key, '/') AND (
    regexp_full_match(site_key, '[^.]+\.[^.]+')
    OR list_contains(getvariable('no_site'), regexp_extract(site_key, '\.(.*)', 1))
)
GROUP BY site_key
HAVING count(DISTINCT ein) <= getvariable('most_sharing')
