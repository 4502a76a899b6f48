"""The code behind a table, found by following what its functions name, and hashed by meaning."""
