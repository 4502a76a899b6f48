"""Dagster, at the edge: assets, the release job and the UI. Only this folder imports it."""
