"""Fingerprints: one hash for "the same code, settings and inputs"."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    """SHA-256 of JSON values. JSON keeps types and boundaries apart; key order is ignored."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
