"""The release that a request is answered from."""

import asyncio
import logging
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, NoReturn

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.diligence.grantees import FOR_RULES
from matchdb_assets.list_matching.checked import CheckedList, check_listing
from matchdb_assets.list_matching.filling import IN_REASONS, USUAL
from matchdb_assets.list_matching.matched import listing_of, match_records
from matchdb_assets.manifests import current_build
from matchdb_assets.query.cards import ON_CARDS
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.query.search.filters import FILTERED
from matchdb_assets.query.search.hits import SHOWN
from matchdb_assets.query.suggestions.suggester import WEIGHED
from matchdb_assets.release.reading import NotHereError
from matchdb_assets.serve.lookups import Lookups
from matchdb_assets.workspace import Workspace

Query = Mapping[str, str | None]
# A row of the columns that `matchdb match` adds, and `candidates`.
Result = dict[str, Any]

# A request of more queries than this is matched by itself, so that it holds up no small one.
SMALL_REQUEST = 25
SECONDS_BETWEEN_LOOKS, MOST_SECONDS_BETWEEN_TRIES = 0.25, 8

logger = logging.getLogger(__name__)


class ServedRelease:
    """One release, ready to answer. It is closed when the last request that uses it ends."""

    def __init__(self, workspace: Workspace, reference: str) -> None:
        self.opened = OpenRelease(workspace.root)
        weakref.finalize(self, self.opened.close)
        self.build, self.lookups = self.opened.build, Lookups(self.opened)
        weakref.finalize(self, self.lookups.close)
        self._reference = reference
        self._match = partial(match_records, self.opened, reference)
        self._small_requests = Batcher(self._match)
        self.opened.matcher(reference).load()
        # Like the thread that starts it, it might be a daemon, and be cut off in a query.
        threading.Thread(target=self._warm_up, daemon=False).start()

    async def match(self, queries: Sequence[Query]) -> list[Result]:
        if not queries:
            return []
        if len(queries) > SMALL_REQUEST:
            return await run_in_threadpool(self._match, queries)
        return await self._small_requests.ask(queries)

    def check(self, queries: Sequence[Query], grantor: str, allow_old: bool) -> CheckedList:
        return check_listing(
            self.opened,
            listing_of(queries),
            grantor=grantor,
            allow_old=allow_old,
            reference=self._reference,
        )

    def _warm_up(self) -> None:
        """This takes seconds for the whole nation. Meanwhile, requests read the files."""
        # What the workspace lacks is reported to the request that needs it.
        with suppress(MatchdbError):
            self.opened.facts.load(
                [*USUAL, *FOR_RULES, *IN_REASONS, *SHOWN, *FILTERED, *ON_CARDS, *WEIGHED]
            )
            self.opened.search("warm")


class Batcher:
    """Matches in one call all that was asked while the last call ran.

    Ten queries cost little more than one, and no result depends on the other queries.
    """

    def __init__(self, match: Callable[[Sequence[Query]], list[Result]]) -> None:
        self._match = match
        self._turn = asyncio.Lock()
        self._gathering: tuple[list[Query], asyncio.Task[list[Result]]] | None = None

    async def ask(self, queries: Sequence[Query]) -> list[Result]:
        if not self._gathering:
            batch: list[Query] = []
            self._gathering = batch, asyncio.create_task(self._run(batch))
        batch, results = self._gathering
        start = len(batch)
        batch += queries
        return (await asyncio.shield(results))[start : start + len(queries)]

    async def _run(self, batch: list[Query]) -> list[Result]:
        async with self._turn:
            self._gathering = None
            return await run_in_threadpool(self._match, batch)


class ReleaseFollower:
    """Follows the workspace's current release. A request keeps the one that it began with."""

    def __init__(self, workspace: Workspace, reference: str) -> None:
        self._workspace, self._reference = workspace, reference
        self._opening = asyncio.Lock()
        self.served = ServedRelease(workspace, reference) if current_build(workspace) else None

    @property
    def build(self) -> str | None:
        return self.served.build if self.served else None

    async def catch_up(self) -> None:
        """Open a new release aside, so that no request waits for it."""
        async with self._opening:
            if current_build(self._workspace) != self.build:
                self.served = await run_in_threadpool(
                    ServedRelease, self._workspace, self._reference
                )
                logger.info("Now serving %s", self.build)

    async def follow(self) -> NoReturn:
        pause, failure = SECONDS_BETWEEN_LOOKS, None
        while True:
            await asyncio.sleep(pause)
            try:
                await self.catch_up()
                pause, failure = SECONDS_BETWEEN_LOOKS, None
            except Exception as error:
                if str(error) != failure:
                    logger.warning(
                        "Still serving %s, and trying again. %s", self.build or "nothing", error
                    )
                pause, failure = min(2 * pause, MOST_SECONDS_BETWEEN_TRIES), str(error)


async def current(request: Request) -> ServedRelease:
    releases: ReleaseFollower = request.app.state.releases
    if not releases.served:
        raise NotHereError(
            "This server has no data yet. Set it up in the web app, or run `matchdb setup`."
        )
    return releases.served


Current = Annotated[ServedRelease, Depends(current)]
