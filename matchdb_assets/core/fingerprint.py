"""Fingerprints: one hash for "the same code, settings and inputs"."""

import hashlib
import json
from functools import cache
from pathlib import Path


def fingerprint(*parts: object) -> str:
    """SHA-256 of JSON values. JSON keeps types and boundaries apart; key order is ignored."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def code_fingerprint(*paths: Path) -> str:
    """Hash source files and folders by their text, wherever they are installed."""
    files = [file for path in paths for file in (sorted(path.rglob("*")) or [path])]
    return fingerprint(
        [
            file.read_text(encoding="utf-8")
            for file in files
            if not file.is_dir() and "__pycache__" not in file.parts
        ]
    )
