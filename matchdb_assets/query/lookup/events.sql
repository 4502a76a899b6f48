-- One row per event, in date order. With `as_of`, those up to then.
SELECT
    ein, event, event_date, revocation_date, event.source, retracted_in,
    pin.version AS retracted_in_version
FROM main.entity_event AS event
LEFT JOIN stored.source_vintage AS pin ON retracted_in = release_id
WHERE is_wanted(ein) AND is_by_then(strftime(event_date, '%Y-%m'))
ORDER BY
    place_of(ein), event_date, revocation_date,
    list_position(['revoked', 'reinstated'], event), event
