-- The organizations with one website or e-mail domain. Past 5,000, it is a host's and not theirs.
CREATE TEMP VIEW claim AS
SELECT 'WEB-' || site_key AS cluster_id, site_key AS key, ein, 'member' AS role, kind AS evidence
FROM website
SEMI JOIN (
    SELECT site_key FROM website GROUP BY site_key HAVING count(DISTINCT ein) BETWEEN 2 AND 5000
) USING (site_key);
