"""The last assets: the review, the documents, the databases and the published release."""

import dagster as dg
from pydantic import Field

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.orchestration import events, review_page
from matchdb_assets.orchestration.events import Result
from matchdb_assets.orchestration.resources import WorkspaceResource, plain_failures
from matchdb_assets.release import databases
from matchdb_assets.release.accepting import accept
from matchdb_assets.release.documents import DOCUMENTS
from matchdb_assets.release.manifest import current_build
from matchdb_assets.release.reading import Release
from matchdb_assets.release.review import review
from matchdb_assets.remote import publishing
from matchdb_assets.workspace import Workspace

PUBLISHED = "published_release"
FETCHED_BACK = "fetched_back"


@dg.asset(
    name=review_page.REVIEW,
    group_name="release",
    deps=[events.CURRENT_RELEASE],
    description="Read this before publishing: every gate and check, and what the release changes.",
    check_specs=[
        dg.AssetCheckSpec(
            review_page.PUBLISHABLE,
            asset=review_page.REVIEW,
            description="No check stops the release.",
        )
    ],
)
def review_asset(store: WorkspaceResource) -> Result:
    with plain_failures():
        found = review(store.workspace)
    return dg.MaterializeResult(
        metadata=review_page.review_metadata(found),
        check_results=[dg.AssetCheckResult(**review_page.publishable_check(found))],
    )


def _document_asset(name: str) -> dg.AssetsDefinition:
    @dg.asset(
        name=name,
        group_name="release",
        deps=[events.CURRENT_RELEASE],
        description=DOCUMENTS[name].__doc__,
    )
    def document(store: WorkspaceResource) -> Result:
        with plain_failures():
            path = DOCUMENTS[name](Release(store.workspace))
        return dg.MaterializeResult(metadata=events.document_fields(path))

    return document


def _database_asset(kind: str) -> dg.AssetsDefinition:
    @dg.asset(
        name=f"database_{kind}",
        group_name="release",
        deps=[events.CURRENT_RELEASE],
        description=f"{databases.stem(kind)}.duckdb, which is written only on request.",
        kinds={"duckdb"},
    )
    def database(store: WorkspaceResource) -> Result:
        with plain_failures():
            built = databases.build_database(Release(store.workspace), kind)
        path = databases.path_of(store.workspace, built.build, kind)
        return dg.MaterializeResult(
            metadata={"path": path, "bytes": built.bytes, "tables": len(built.tables)},
            data_version=dg.DataVersion(built.inputs),
        )

    return database


class Upload(dg.Config):
    remote: str = Field(default="", description="s3://... or a folder. Blank: from matchdb.toml.")
    build: str = Field(default="", description="Blank: the current release.")
    databases: list[str] = Field(default=[], description="Of slim and full.")


@dg.asset(
    name=PUBLISHED,
    group_name="publish",
    deps=[events.CURRENT_RELEASE],
    description="What users fetch. Materializing it uploads, if every check has passed.",
)
def published_release(
    context: dg.AssetExecutionContext, store: WorkspaceResource, config: Upload
) -> Result:
    selected = list(context.job_def.asset_layer.executable_asset_keys)
    if len(selected) > 1 or "dagster/backfill" in context.run.tags:
        raise dg.Failure("Publishing is not part of materializing all. Launch the upload job.")
    with plain_failures():
        remote = publishing.as_in_settings(store.workspace, config.remote)
        done = publishing.upload(store.workspace, remote, config.build, config.databases)
    return dg.MaterializeResult(
        metadata={"build": done.build, "remote": done.remote, "bytes sent": done.bytes_sent},
        data_version=dg.DataVersion(done.build),
    )


@dg.asset_check(asset=PUBLISHED, name=FETCHED_BACK)
def fetched_back(store: WorkspaceResource) -> dg.AssetCheckResult:
    """With no credentials, every file has its checksum and each tier compiles to its bundle."""
    try:
        found = publishing.check_published(store.workspace)
    except MatchdbError as error:
        return dg.AssetCheckResult(passed=False, description=str(error))
    return dg.AssetCheckResult(passed=True, metadata=vars(found))


class Acceptance(dg.Config):
    check: str = Field(default="", description="The failed check, as the review names it.")
    reason: str = Field(default="", description="Why the move is right. It is published.")


@dg.op
def accept_check(
    context: dg.OpExecutionContext, store: WorkspaceResource, config: Acceptance
) -> None:
    with plain_failures():
        accepted = accept(store.workspace, config.check, config.reason)
    context.log.info(f"Accepted {', '.join(accepted)}. Next: launch the release job.")


@dg.job(name="accept", description="Accept one explained failure, for these exact inputs.")
def accept_job() -> None:
    accept_check()


class Rollback(dg.Config):
    build: str = Field(default="", description="A build that the remote has published before.")
    remote: str = Field(default="", description="s3://... or a folder. Blank: from matchdb.toml.")


@dg.op
def move_pointer(
    context: dg.OpExecutionContext, store: WorkspaceResource, config: Rollback
) -> None:
    with plain_failures():
        remote = publishing.as_in_settings(store.workspace, config.remote)
        done = publishing.roll_back(store.workspace, config.build, remote)
    context.log_event(
        dg.AssetMaterialization(PUBLISHED, metadata={"build": done.build, "remote": done.remote})
    )


@dg.job(name="rollback", description="Point the remote at an earlier build.")
def rollback_job() -> None:
    move_pointer()


upload_job = dg.define_asset_job(
    "upload",
    dg.AssetSelection.assets(PUBLISHED).without_checks(),
    description="Send the current release, fetch it back, and move the remote's pointer.",
)
fetch_back_job = dg.define_asset_job(
    "fetch_back",
    dg.AssetSelection.checks(fetched_back),
    description="Fetch what the remote serves, as a user would, and check it.",
)


def publishing_definitions(workspace: Workspace) -> dg.Definitions:
    @dg.schedule(
        job=fetch_back_job,
        cron_schedule=workspace.config.publish.fetch_back_cron,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def check_remote() -> dg.RunRequest | dg.SkipReason:
        """Fetches the published release back."""
        if workspace.config.publish.remote:
            return dg.RunRequest()
        return dg.SkipReason("matchdb.toml names no remote under [publish].")

    @dg.sensor(job=upload_job, minimum_interval_seconds=60)
    def publish_automatically() -> dg.RunRequest | dg.SkipReason:
        """Uploads each new release once, unread. It is off until somebody turns it on."""
        if build := current_build(workspace):
            return dg.RunRequest(build, dg.RunConfig({PUBLISHED: Upload(build=build)}))
        return dg.SkipReason("There is no release yet.")

    return dg.Definitions(
        assets=[
            review_asset,
            *map(_document_asset, DOCUMENTS),
            *map(_database_asset, databases.STEMS),
            published_release,
        ],
        asset_checks=[fetched_back],
        jobs=[upload_job, fetch_back_job, accept_job, rollback_job],
        schedules=[check_remote],
        sensors=[publish_automatically],
    )
