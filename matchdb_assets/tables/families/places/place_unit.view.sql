SELECT place_key, unnest(units, recursive := true) FROM stored.place
