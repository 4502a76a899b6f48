"""Where to go next from an organization that is gone, or that takes no deductible gifts.

A suggestion comes with its evidence, and is never the answer.
"""

from collections.abc import Mapping
from typing import Any

COLUMNS = ("suggested_ein", "suggested_name", "suggestion_reason")
GONE = ("revoked", "no longer listed")
# The facts that say whether an organization wants a suggestion.
FOR_SUGGESTIONS = ("exempt_status", "is_deductible")


def wants_suggestion(standing: Mapping[str, Any]) -> bool:
    """For a caller that would rather not load the suggester."""
    return standing["exempt_status"] in GONE or standing["is_deductible"] is False
