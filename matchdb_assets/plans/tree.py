"""A plan's shape: the order of its steps, and the tree that draws them."""

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matchdb_assets.plans.step import Step


class State(Enum):
    WAITING = "○"
    RUNNING = "◐"
    RAN = "●"
    CACHED = "◍"
    REFRESHED = "↻"
    FAILED = "✗"


def lineage(last: "Step") -> list["Step"]:
    """Each step once, after its inputs. It loops, so a plan may be deeper than Python's stack."""
    ordered: dict[Step, None] = {}
    pending = [last]
    while pending:
        unmet = next((parent for parent in pending[-1].parents if parent not in ordered), None)
        if unmet is None:
            ordered[pending.pop()] = None
        else:
            pending.append(unmet)
    return list(ordered)


@dataclass(frozen=True)
class Row:
    guide: str
    position: int
    label: str
    is_repeat: bool

    def text(self, state: State) -> str:
        return f"{state.value} [{self.position}] {self.label}{' ↑' if self.is_repeat else ''}"


def tree(steps: list["Step"]) -> list[Row]:
    """The rows that draw a lineage, last step on top. A shared step is expanded only once."""
    positions = {step: position for position, step in enumerate(steps)}
    rows, seen = [], set()
    pending = [(steps[-1], "", "")]
    while pending:
        step, guide, indent = pending.pop()
        rows.append(Row(guide, positions[step], step.label, step in seen))
        if step not in seen:
            seen.add(step)
            for number, parent in enumerate(reversed(step.parents)):
                branch, below = ("├── ", "│   ") if number else ("└── ", "    ")
                pending.append((parent, indent + branch, indent + below))
    return rows


def draw(rows: list[Row], states: list[State]) -> str:
    return "\n".join(row.guide + row.text(states[row.position]) for row in rows)
