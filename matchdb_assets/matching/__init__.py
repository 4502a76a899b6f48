"""Matching lists of organizations to EINs."""

from matchdb_assets.matching.engine import FIELDS, Matcher
from matchdb_assets.matching.index import INDEX_FILES, build_index

__all__ = ["FIELDS", "INDEX_FILES", "Matcher", "build_index"]
