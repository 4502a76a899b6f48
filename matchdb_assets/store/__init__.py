"""Declared tables, and the machinery that builds only what is stale."""
