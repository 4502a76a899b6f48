"""Releases: a manifest that names checked files, and a pointer to the current one."""
