"""The one reader and writer of people's own files: CSV and other text, workbooks, Parquet."""

from matchdb_assets.lists.headers import find_columns
from matchdb_assets.lists.read import read_chunks, read_list
from matchdb_assets.lists.write import check_output, write_list

__all__ = ["check_output", "find_columns", "read_chunks", "read_list", "write_list"]
