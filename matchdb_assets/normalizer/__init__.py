"""Names and addresses as comparable keys. The same SQL makes stored keys and query keys."""

from matchdb_assets.normalizer.prepared import address_keys, full_names
from matchdb_assets.normalizer.queries import (
    ADDRESS_COLUMNS,
    NAME_COLUMNS,
    addresses_sql,
    install,
    names_sql,
)
from matchdb_assets.normalizer.rulebook import RULES
from matchdb_assets.normalizer.signature import Signatures, signatures
from matchdb_assets.normalizer.values import normalize_addresses, normalize_names

__all__ = [
    "ADDRESS_COLUMNS",
    "NAME_COLUMNS",
    "RULES",
    "Signatures",
    "address_keys",
    "addresses_sql",
    "full_names",
    "install",
    "names_sql",
    "normalize_addresses",
    "normalize_names",
    "signatures",
]
