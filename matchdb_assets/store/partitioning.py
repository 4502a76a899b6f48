"""The ways a table is divided."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matchdb_assets.workspace import Workspace

N_BUCKETS = 4
# An EIN's first digits say where it was issued; its last two are even enough to be a hash.
EIN_BUCKET = f"(ein[13:14]::UTINYINT % {N_BUCKETS})"


def bucket_of(ein: str) -> str:
    return str(int(ein[-2:]) % N_BUCKETS)


@dataclass(frozen=True, eq=False)
class Partitioning:
    name: str
    # Fixed keys, or a function that finds them in a workspace.
    keys: tuple[str, ...] | Callable[[Workspace], Sequence[str]]
    # SQL that gives a row's key as an integer, for partitionings by hash.
    bucket: str | None = None
    # Whether each partition continues the ones before it.
    is_cumulative: bool = False
    # The partitionings whose keys it has. A partition reads only its own key of a table so divided.
    unites: tuple["Partitioning", ...] = ()

    def keys_in(self, workspace: Workspace) -> Sequence[str]:
        return self.keys(workspace) if callable(self.keys) else self.keys


def buckets(name: str, bucket: str) -> Partitioning:
    return Partitioning(name, tuple(map(str, range(N_BUCKETS))), bucket)


WHOLE = Partitioning("whole", ("all",))
BY_EIN = buckets("ein_bucket", EIN_BUCKET)
