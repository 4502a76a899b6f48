-- Two or three organizations at one street address, unless it is an agent's or a mailbox shop.
CREATE TEMP VIEW claim AS
SELECT 'CTN-' || key AS cluster_id, key, ein, 'member' AS role, 'shared_place' AS evidence
FROM (
    SELECT street_key || '|' || zip5 AS key, unnest(eins) AS ein
    FROM place
    WHERE n_eins <= 3 AND NOT (flag_care_of OR flag_cmra OR flag_bank_trust OR flag_agent_churn)
);
