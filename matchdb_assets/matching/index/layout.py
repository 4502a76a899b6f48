"""The matcher's files, and the codes in them."""

from enum import IntEnum

FORMAT = "matchdb-match-index/4"
# Version 3 has one more column, which is not read.
READABLE = (FORMAT, "matchdb-match-index/3")

# The files that the editions share, each made from those before it, and the rows of a row group.
# A look-up decodes a whole group, so they are small.
GROUP_ROWS = {
    "entities": 8192,
    "names": 4096,
    "addresses": 4096,
    "postings": 16384,
    "families": 8192,
    "words": 122880,
    "towns": 122880,
}
# An edition's own file, which bears the stamp.
OWN_FILE = "areas"


class Variant(IntEnum):
    """A FACILITY is something that the EIN runs. A WEBSITE's words are its domain's."""

    LEGAL, TRADE, FORMER, OBSERVED, FACILITY, WEBSITE = range(1, 7)


class Line(IntEnum):
    """Which of the IRS's two name lines a name is."""

    FIRST, SECOND, BOTH = range(3)


class Body(IntEnum):
    """What the IRS's codes say that an organization is. A supporter raises money for another."""

    OTHER, SCHOOL, HOSPITAL, CONGREGATION, SUPPORTER, PRIVATE_FOUNDATION, NO_CHARITY = range(7)
