"""The exceptions that users are meant to read."""


class MatchdbError(Exception):
    """A mistake that the user can mend. The message names the cause and the next step."""


class MissingFileError(MatchdbError):
    """The address answered, and has no such file."""
