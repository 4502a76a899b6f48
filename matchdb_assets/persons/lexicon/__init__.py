"""Lists of names and words, made from public-domain data by tools/lexicon.sql.

`percent` is the share of people who had a name in the US Census Bureau's lists of 1990.
`n_if_common` counts the bearers of a common name, and is null for any other.
"""

from pathlib import Path

import pyarrow as pa
import pyarrow.csv

# NULL is a surname.
_AS_WRITTEN = pyarrow.csv.ConvertOptions(null_values=[""])


def given_names() -> pa.Table:
    """A row for each `name` and `sex`, from the Social Security Administration's births.

    A name `is_listed` if it was in a year's first 1,000, and common if it was in the first 200 of
    a decade from the 1960s to the 1990s.
    """
    return _read("given_names")


def surnames() -> pa.Table:
    """A `name` is common if it was in the first 1,000 of the 2010 census.

    It `is_spanish` if it was in the first 8,000, and three in four of its bearers were Hispanic.
    """
    return _read("surnames")


def english() -> pa.Table:
    """Each `word` of the 1,500 that most filers of Form 990 use to describe their work."""
    return _read("english")


def _read(name: str) -> pa.Table:
    path = Path(__file__).with_name(f"{name}.csv.gz")
    return pyarrow.csv.read_csv(path, convert_options=_AS_WRITTEN)
