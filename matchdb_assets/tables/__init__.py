"""The database. Each folder declares its tables in `__init__.py`, with their SQL beside it."""
