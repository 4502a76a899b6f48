SELECT place_key, unnest(layers, recursive := true) FROM stored.place
