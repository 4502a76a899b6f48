"""The one exception that users are meant to read."""


class MatchdbError(Exception):
    """A mistake that the user can mend. The message names the cause and the next step."""
