"""Reading a release, built here or fetched. Nothing here imports Dagster."""
