"""A person's judgement of which records belong together."""

from dataclasses import dataclass

from matchdb_assets.plans.errors import PlanError


@dataclass(frozen=True)
class Judgement:
    """The leaves that were `shown`, split into the `endorsed` groups.

    A leaf is a hash of a record's content, so a judgement lapses when that content changes.
    """

    shown: list[int]
    endorsed: list[list[int]]
    tag: str | None = None

    def __post_init__(self) -> None:
        grouped = sorted(leaf for group in self.endorsed for leaf in group)
        if not grouped or grouped != sorted(set(self.shown)):
            raise PlanError("A judgement must put each leaf shown in exactly one group.")
