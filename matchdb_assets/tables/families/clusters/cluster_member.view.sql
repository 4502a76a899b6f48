FROM stored.family
