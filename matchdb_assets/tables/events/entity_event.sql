-- One row per event. A revocation that the IRS has taken off its list stays under another name, so
-- that no count of `revoked` includes it. A postcard's word stands when a later one replaces it.
WITH standing AS MATERIALIZED (
    SELECT DISTINCT ein, event_date, event, revocation_date, tag AS source
    FROM notice
    WHERE kind = 'snapshot' OR closed_in IS NULL
)

SELECT *, NULL AS retracted_in FROM standing
UNION ALL
SELECT
    ein, event_date, 'revocation_withdrawn', revocation_date, tag,
    arg_max(closed_in, (last_seq, closed_in))
FROM (FROM notice WHERE event = 'revoked' AND closed_in IS NOT NULL)
ANTI JOIN standing USING (ein, revocation_date)
GROUP BY ALL
