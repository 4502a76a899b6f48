"""Releases that are kept elsewhere: fetching them, and uploading them."""
