"""Putting the server together, and running it."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from importlib.metadata import version

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError

from matchdb_assets import web
from matchdb_assets.core import eins
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.diligence.basis import OldReleaseError
from matchdb_assets.list_matching.saved.shelf import NoSuchListError, Shelf
from matchdb_assets.list_matching.saved.steps import MOST_ROWS
from matchdb_assets.query.coverage import parts_of_returns
from matchdb_assets.query.lookup import WORDS
from matchdb_assets.release.reading import NotHereError
from matchdb_assets.serve import exploring, limits, lists, public, reconcile, setting_up
from matchdb_assets.serve.freshness import freshness_of
from matchdb_assets.serve.guard import Access, Guard
from matchdb_assets.serve.releases import ReleaseFollower, current
from matchdb_assets.serve.setup_process import SetUpCall
from matchdb_assets.serve.workers import ListWorkers
from matchdb_assets.tables import standing, vocabulary
from matchdb_assets.workspace import Workspace

PAGES = (
    *("/", "/funders", "/people", "/families", "/lists", "/lists/{id}", "/setup", "/docs"),
    *("/organizations/", "/organizations/{ein}", "/organizations/{ein}/grants"),
)
STATUSES = {NoSuchListError: 404, OldReleaseError: 412, NotHereError: 503}
SECONDS_TO_FINISH = 3


def create_app(workspace: Workspace, reference: str, access: Access, set_up: SetUpCall) -> FastAPI:
    releases = ReleaseFollower(workspace, reference)
    setups = setting_up.Setups(workspace, releases, set_up)

    @asynccontextmanager
    async def running(app: FastAPI) -> AsyncIterator[None]:
        if access.has_lists:
            app.state.workers = ListWorkers(Shelf(workspace), reference)
            app.state.workers.resume()
        following = asyncio.create_task(releases.follow())
        yield
        following.cancel()
        await setups.stop()

    app = FastAPI(
        title="matchdb",
        version=version("matchdb-assets"),
        description="Find any US nonprofit, match names to EINs, and check whom you may pay.",
        # FastAPI's own pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        lifespan=running,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers={
            MatchdbError: _mistake,
            OSError: _system_failure,
            RequestValidationError: _invalid,
            ValidationError: _invalid,
        },
    )
    app.state.releases, app.state.setups = releases, setups
    app.add_middleware(Guard, access=access)
    needs_data = [Depends(current)]
    for router in (public.router, exploring.router, reconcile.router):
        app.include_router(router, dependencies=needs_data)
    if access.has_lists:
        app.include_router(lists.router, dependencies=needs_data)
        app.include_router(setting_up.router)
    app.mount("/static", StaticFiles(directory=web.STATIC))
    for path in PAGES:
        app.add_route(path, lambda _: HTMLResponse(web.app_page()), include_in_schema=False)

    @app.get("/api/about", include_in_schema=False)
    def about() -> dict[str, object] | None:
        """What every page of the app needs. With no data yet, there is only one page."""
        if not (served := releases.served):
            return None
        return {
            "build": served.build,
            "is_sample": bool(served.opened.release.manifest.is_sample),
            "freshness": freshness_of(served.opened, datetime.now(UTC)),
            "gaps": served.opened.gaps(),
            "coverage": served.opened.coverage(),
            "has_returns": bool(parts_of_returns(served.opened.release.manifest)),
            "ein_pattern": eins.PATTERN,
            "has_lists": access.has_lists,
            "upload_bytes": limits.UPLOAD_BYTES,
            "list_rows": MOST_ROWS,
            "statuses": vocabulary.EXEMPT_STATUSES,
            "words": WORDS | {"ntee": standing.ntee_labels()},
        }

    return app


async def _mistake(request: Request, error: MatchdbError) -> Response:
    return JSONResponse({"detail": str(error)}, STATUSES.get(type(error), 400))


async def _system_failure(request: Request, error: OSError) -> Response:
    return JSONResponse({"detail": f"The workspace cannot be used: {error.strerror}."}, 500)


async def _invalid(request: Request, error: RequestValidationError | ValidationError) -> Response:
    """One sentence, like every other refusal. It never repeats the input, which may be large."""
    fault = error.errors()[0]
    words = f"{'.'.join(map(str, fault['loc']))[:200] or 'The request'}: {fault['msg']}."
    if isinstance(fault["input"], bytes):
        words = "Send JSON, with the header Content-Type: application/json."
    words = words.encode(errors="replace").decode()
    return JSONResponse({"detail": words}, 413 if fault["type"] == "too_long" else 422)


def serve(
    workspace: Workspace,
    reference: str,
    access: Access,
    set_up: SetUpCall,
    port: int,
    on_ready: Callable[[str], None],
) -> None:
    """Answer until interrupted. `on_ready` gets the app's address."""
    is_ipv6 = ":" in access.host
    try:
        family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
        listener = socket.create_server((access.host, port), family=family)
    except OSError as error:
        raise MatchdbError(
            f"Port {port} of {access.host} cannot be used ({error.strerror}). If `matchdb serve` "
            "is not running already, choose another with --port."
        ) from error
    with listener:
        config = uvicorn.Config(
            create_app(workspace, reference, access, set_up),
            # A request's address may hold a name from somebody's list.
            access_log=False,
            log_level="warning",
            ws="none",
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        host = f"[{access.host}]" if is_ipv6 else access.host
        on_ready(f"http://{host}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])
