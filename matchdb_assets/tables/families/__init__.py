"""How organizations belong together: groups, places, shared keys, and the clusters they make."""
