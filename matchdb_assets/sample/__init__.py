"""A generated nation: every upstream source in its real format, at any scale.

A folder mirrors the upstream addresses as `<host>/<path>`, so the product reads it with the code
that reads the real thing.
"""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from matchdb_assets.sample import irs
from matchdb_assets.sample.nation import open_nation
from matchdb_assets.sample.state import State

DEFAULT_SCALE = 0.001


def generate(
    folder: Path,
    scale: float = DEFAULT_SCALE,
    seed: int = 0,
    sources: Collection[str] | None = None,
) -> dict[str, str]:
    """Write the upstream files, and return the version to pin for each source."""
    state = State(scale, seed, ["irs_bmf"])
    with open_nation(folder, state) as nation:
        versions = {"irs_bmf": irs.write_bmf(nation)}
    state.save(folder)
    return versions


def next_month(folder: Path) -> dict[str, str]:
    """Overwrite the IRS BMF with the following month's, and return its version."""
    state = State.load(folder)
    state = replace(state, months=state.months + 1)
    with open_nation(folder, state) as nation:
        versions = {"irs_bmf": irs.write_bmf(nation)}
    state.save(folder)
    return versions
