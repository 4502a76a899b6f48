"""Asking a release questions: lookups, families, SQL, and references to compile or export."""
