"""The programs of a private foundation, each with its own way to apply."""

from matchdb_assets.sources.efile import ADDRESS_SUFFIXES, efile_source, prefixed
from matchdb_assets.sources.grant_facts import GRANT_PROGRAM
from matchdb_assets.sources.source import SHARED
from matchdb_assets.sources.tags import EFILE_990

_TERMS = ("apply_to", "phone", "email", "what_to_send", "deadlines", "restrictions")

# Like a foundation's grants, it is no source to pin: only `irs_xml` carries it.
FOUNDATION_PROGRAMS = efile_source(
    name="foundation_programs",
    description="What a Form 990-PF tells those who would apply to each of its programs.",
    tables=("PF-PROGRAMS",),
    kind="mentions",
    tag=EFILE_990,
    columns=prefixed("PF_PROGRAM_", ADDRESS_SUFFIXES | {name: name.upper() for name in _TERMS}),
    skips={},
    parser=SHARED / "program.sql",
    facts=(GRANT_PROGRAM,),
)
