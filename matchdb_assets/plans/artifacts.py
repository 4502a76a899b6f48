"""What a store knows about a step's output."""

from dataclasses import dataclass, field

# Ids always have this bit set, and no EIN is as large, so both can be nodes of one graph.
ID_BIT = 1 << 30

# A hidden column that numbers a record step's rows. A step that only adds columns stores just
# those beside this number, since copying the others would take longer than all the matching.
ROW = '"#row"'


def table_of(fingerprint: str, database: str = "store") -> str:
    return f"{database}.artifact_{fingerprint}"


@dataclass(frozen=True)
class StoredSource:
    fingerprint: str
    key_field: str
    fields: list[str] = field(hash=False)

    @property
    def table(self) -> str:
        """A row for each key: the row number, `id`, `key` and the qualified fields."""
        return table_of(self.fingerprint)


@dataclass(frozen=True)
class Artifact:
    fingerprint: str
    kind: str
    query: str
    """The SELECT that reads it."""
    needs: list[str] = field(default_factory=list)
    """The other artifacts whose tables that query reads."""
    sources: dict[str, StoredSource] = field(default_factory=dict)
    groupings: list[str] = field(default_factory=list)
    """The nearest resolvers, whose entities its ids may be. A resolver's is itself."""

    @property
    def table(self) -> str:
        return table_of(self.fingerprint)
