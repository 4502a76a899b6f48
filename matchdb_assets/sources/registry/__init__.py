"""The sources: each is a declaration here, with its parser in a SQL file beside it."""
