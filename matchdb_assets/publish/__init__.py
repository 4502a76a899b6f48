"""Sending a checked release to a remote, and proving that users can read it."""
