"""The sensor that watches upstream, pins what has moved, and asks for one release."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import dagster as dg

from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.orchestration import review_page
from matchdb_assets.orchestration.events import UPSTREAM
from matchdb_assets.orchestration.resources import WorkspaceResource
from matchdb_assets.pins.index import applied_pins, enabled_sources, read_index
from matchdb_assets.pins.updating import Update, update
from matchdb_assets.release.changes import pin_labels
from matchdb_assets.release.manifest import current_build, read_manifest
from matchdb_assets.workspace import Workspace

WATCH_UPSTREAM = "watch_upstream"
ANSWERED = "answered"
# The upstream's freshness warns, then fails, after so many polls without a full answer.
N_POLLS_TO_WARN, N_POLLS_TO_FAIL = 3, 24


def watching_definitions(workspace: Workspace, release: dg.JobDefinition) -> dg.Definitions:
    interval = timedelta(minutes=workspace.config.watch.every_minutes)
    patience = max(interval, timedelta(minutes=5))
    upstream = dg.AssetSpec(
        UPSTREAM,
        group_name="upstream",
        description="The enabled sources, at their publishers. Fresh while all of them answer.",
        freshness_policy=dg.FreshnessPolicy.time_window(
            fail_window=patience * N_POLLS_TO_FAIL, warn_window=patience * N_POLLS_TO_WARN
        ),
    )

    @dg.asset_check(asset=upstream.key, name=ANSWERED)
    def answered(store: WorkspaceResource) -> dg.AssetCheckResult:
        """Every enabled source answers. At a poll, what has moved must also be fit to pin."""
        return dg.AssetCheckResult(**_answers(list(update(store.workspace, check_only=True))))

    @dg.sensor(
        name=WATCH_UPSTREAM,
        job=release,
        minimum_interval_seconds=max(round(interval.total_seconds()), 1),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch_upstream() -> dg.SensorResult:
        """Pins each enabled source that has moved, and asks for one release."""
        if not (updates := list(update(workspace))):
            return dg.SensorResult(skip_reason="No source is enabled.")
        errors = [f"{each.source}: {each.error}" for each in updates if each.error]
        event = dg.AssetObservation if errors else dg.AssetMaterialization
        news = _unreleased(workspace)
        return dg.SensorResult(
            run_requests=[dg.RunRequest(news)] if news else None,
            skip_reason=None if news else " ".join(errors) or "Nothing new has been pinned.",
            asset_events=[
                event(UPSTREAM, metadata={"sources": _ages(workspace, updates)}),
                dg.AssetCheckEvaluation(upstream.key, **_answers(updates)),
            ],
        )

    return dg.Definitions(assets=[upstream], asset_checks=[answered], sensors=[watch_upstream])


def _unreleased(workspace: Workspace) -> str | None:
    """A key for the pins, if the current release lacks some. Dagster runs each key once.

    It is read from the disk, so a crash between pinning and asking loses no release.
    """
    pins = [p.label for s in enabled_sources(workspace) for p in applied_pins(workspace, s)]
    build = current_build(workspace)
    released = pin_labels(read_manifest(workspace, build)) if build else []
    return fingerprint(pins, build)[:16] if pins and pins != released else None


def _answers(updates: Sequence[Update]) -> dict[str, Any]:
    failed = [{"source": each.source, "error": each.error} for each in updates if each.error]
    return {
        "check_name": ANSWERED,
        "passed": not failed,
        "severity": dg.AssetCheckSeverity.WARN,
        "metadata": {"sources failed": len(failed)}
        | ({"why": review_page.table(failed)} if failed else {}),
    }


def _ages(workspace: Workspace, updates: Sequence[Update]) -> dg.TableMetadataValue:
    rows = []
    for source, last in {each.source: each for each in updates}.items():
        pins = read_index(workspace, source).pins
        written = max((file.modified or "" for pin in pins for file in pin.files), default="")
        rows.append(
            {
                "source": source,
                "status": last.status,
                "version": last.version,
                "written upstream": written[:10],
                "pinned": pins[-1].pinned_at[:10] if pins else "",
            }
        )
    return review_page.table(rows)
