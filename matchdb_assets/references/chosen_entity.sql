-- What a spec selects. A row that its source still holds counts as seen in every year.
CREATE TEMP MACRO is_recent(last_year) AS
    coalesce(last_year >= getvariable('drop_before_year')::BIGINT, true);

CREATE TEMP MACRO is_chosen(list, value) AS list_contains(getvariable(list)::VARCHAR[], value);

CREATE TEMP MACRO is_corroborated(n_corroborators) AS
    coalesce(n_corroborators, 1) >= getvariable('min_corroborators');

CREATE TEMP TABLE chosen_entity AS
SELECT ein, layer, active FROM entity WHERE is_chosen('layers', layer);
