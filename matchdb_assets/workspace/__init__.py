"""A workspace: one folder with the settings, pins, store and releases."""

from matchdb_assets.workspace.folder import Folder, Workspace

__all__ = ["Folder", "Workspace"]
