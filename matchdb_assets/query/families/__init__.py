"""The clusters that an EIN is in, or that some ids name, with their members."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from matchdb_assets.core.engine import scalar, script, set_variables
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.query.lookup import parse_eins
from matchdb_assets.release.views import Session

HERE = Path(__file__).parent
MAX_MEMBERS = 100
SECTIONS = ("clusters", "members")
ID_PREFIXES = ("GRP-", "SYS-", "ICO-", "WEB-", "BRD-", "CTN-")


def sections(
    session: Session,
    wanted: Sequence[str | int],
    types: str | Sequence[str] = (),
    max_members: int | None = MAX_MEMBERS,
) -> Iterator[tuple[str, str]]:
    """Each section's name, and a query for its rows. `wanted` holds EINs or cluster ids."""
    from matchdb_assets.tables.families.clusters import CLUSTER_TYPES, ROLES

    chosen_types = [types] if isinstance(types, str) else list(types or CLUSTER_TYPES)
    if unknown := sorted(set(chosen_types) - set(CLUSTER_TYPES)):
        raise MatchdbError(
            f"There is no cluster type {unknown[0]!r}. Choose from: {', '.join(CLUSTER_TYPES)}."
        )
    if max_members is not None and max_members < 1:
        raise MatchdbError("max_members must be 1 or more, or None for all.")
    given = [str(value).strip() for value in wanted]
    ids = [_as_stored(value) for value in given if value.upper().startswith(ID_PREFIXES)]
    if not given or 0 < len(ids) < len(given):
        raise MatchdbError("Give either EINs, or cluster ids such as GRP-53-0196617.")
    eins = [] if ids else parse_eins(given)
    choices = {"types": chosen_types, "max_members": max_members, "roles": list(ROLES)}
    set_variables(session.con, {"eins": eins, "ids": ids, **choices})
    if missing := scalar(session.con, session.prepare(script(HERE / "chosen.sql"))):
        raise MatchdbError(f"{session.release.build} has nothing on {missing}.")
    for name in SECTIONS:
        yield name, session.prepare(script(HERE / f"{name}.sql"))


def _as_stored(cluster_id: str) -> str:
    """Site keys are in lower case, and all other keys in capitals."""
    prefix, key = cluster_id[:4].upper(), cluster_id[4:]
    return prefix + (key.lower() if prefix == "WEB-" else key.upper())
