"""The exceptions that users are meant to read."""

from matchdb_assets.core.prose import Prose


class MatchdbError(Exception):
    """A mistake that the user can mend. The message names the cause and the next step."""

    def __init__(self, message: Prose = "") -> None:
        super().__init__(message)


class MissingFileError(MatchdbError):
    """The address answered, and has no such file."""


def needs_extra(feature: str, extra: str) -> str:
    """The project is not on PyPI, where its name could bring a stranger's package."""
    return f'{feature} needs an extra. In your clone of matchdb, run: pip install ".[{extra}]"'
