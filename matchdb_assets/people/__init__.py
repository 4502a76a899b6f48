"""One id for each person within an organization, across its Form 990 Part VII lines."""

from matchdb_assets.people.compare import Rules
from matchdb_assets.people.report import Report
from matchdb_assets.people.run import Options, People, link_files, link_people

__all__ = ["Options", "People", "Report", "Rules", "link_files", "link_people"]
