"""Whose decision has changed since an earlier check, and why."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.diffing.watching import CHANGED_DECISION, Watched
from matchdb_assets.diligence.rules import DECISIONS, GRANTORS, STRICTEST, require_grantor
from matchdb_assets.list_matching.checked import CheckedList, check_listing, recorded
from matchdb_assets.list_matching.listing import Listing
from matchdb_assets.list_matching.verdicts import Verdict
from matchdb_assets.list_matching.watch_list import WatchList
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.workspace import Workspace


def with_decisions(
    workspace: Workspace, watched: Watched, listed: WatchList, grantor: str | None
) -> Watched:
    """With a row for each changed decision, if the list or an earlier release has the old ones."""
    require_grantor(grantor or STRICTEST)
    old, new = watched.builds or (None, None)
    try:
        with OpenRelease(workspace.root, new) as opened:
            if listed.checked:
                rows = since_output(opened, listed.checked, grantor)
            elif old:
                eins = Listing(pa.table({"ein": listed.eins}), {"ein": "ein"})
                now = check_listing(opened, eins, grantor=grantor or STRICTEST, allow_old=True)
                with OpenRelease(workspace.root, old) as earlier:
                    rows = since_release(earlier, now)
            else:
                return watched
    except MatchdbError as error:
        # The other changes need no match index, so they stand if a release has none to use.
        return replace(watched, notes=[*watched.notes, f"No decisions were compared: {error}"])
    both = pa.concat_tables([rows, watched.rows], promote_options="default")
    return replace(watched, rows=both.select([*watched.rows.column_names, "why"]))


def since_output(opened: OpenRelease, listing: Listing, grantor: str | None) -> pa.Table:
    """Against the decisions that an output of `check` holds."""
    then = recorded(listing, "grantor", [*GRANTORS]).drop_null().to_pylist()
    grantor = grantor or next(iter(then), STRICTEST)
    now = check_listing(opened, listing, grantor=grantor, allow_old=True)
    return changed(recorded(listing, "decision", DECISIONS), now)


def since_release(old: OpenRelease, now: CheckedList, verdicts: Sequence[Verdict] = ()) -> pa.Table:
    """Against what the same rows and verdicts gave on the day of an earlier release."""
    then = check_listing(
        old,
        now.listing,
        grantor=now.grantor,
        allow_old=True,
        verdicts=verdicts,
        reference=now.reference,
        now=datetime.fromisoformat(old.release.manifest.built_at),
    )
    return changed(then.results["decision"], now)


def changed(was: pa.ChunkedArray, now: CheckedList) -> pa.Table:
    """A row for each grantee whose decision is not what it `was`, the strictest first."""
    answers = now.answers
    rows = pa.table(
        {
            "change": pa.repeat(CHANGED_DECISION, len(was)),
            "ein": pc.if_else(pc.equal(answers["tier"], "YES"), answers["ein"], None),
            "name": pc.coalesce(now.listing.queries["name"], answers["legal_name"]),
            "was": was,
            "now": answers["decision"],
            "why": answers["decision_reason"],
            **{
                name: answers[name]
                for name in ("exempt_status", "org_type", "is_deductible", "as_of")
            },
            "order": -now.rulings.strictness,
        }
    ).filter(pc.field("was") != pc.field("now"))
    distinct = rows.group_by(rows.column_names, use_threads=False).aggregate([])
    return distinct.sort_by([("order", "ascending"), ("name", "ascending")]).drop_columns("order")
