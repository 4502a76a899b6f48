"""What the web app asks in order to set up or update. These addresses serve the app alone."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field

from matchdb_assets.serve.freshness import other_update
from matchdb_assets.serve.releases import ReleaseFollower
from matchdb_assets.serve.setup_process import Run, SetUpCall, run_apart
from matchdb_assets.setting_up.failures import AGAIN
from matchdb_assets.setting_up.states import ALL, state_codes, state_names
from matchdb_assets.workspace import Workspace

router = APIRouter(prefix="/api/setup", include_in_schema=False)


class Asked(BaseModel, extra="forbid"):
    """Where the files come from, and where they go, is not for a request to say."""

    # Left out, they are the workspace's own.
    states: list[Annotated[str, Field(max_length=40)]] | None = Field(None, max_length=100)


@dataclass(frozen=True)
class SetupState:
    folder: str
    mirror: str | None
    # Of each state that can be chosen, by its code.
    names: dict[str, str]
    # Those that the workspace takes. None of them means the whole nation.
    states: tuple[str, ...]
    run: Run | None


class Setups:
    """The run that is going on, or else this server's last."""

    def __init__(self, workspace: Workspace, releases: ReleaseFollower, set_up: SetUpCall) -> None:
        self._workspace, self._releases, self._set_up = workspace, releases, set_up
        self._task: asyncio.Task[None] | None = None
        self._stopping = asyncio.Event()
        self.run: Run | None = None

    @property
    def state(self) -> SetupState:
        root, config = self._workspace.root, self._workspace.config
        # An address may hold a password.
        mirror = config.mirror and config.mirror.rpartition("@")[2]
        return SetupState(str(root), mirror, state_names(), config.states, self.run)

    def start(self, states: list[str] | None) -> Run:
        """Or join the run that is going on."""
        if self.run and self.run.stage == "running":
            return self.run
        served = self._releases.served
        if command := other_update(self._workspace, served.opened.release if served else None):
            raise HTTPException(409, f"The app cannot update this workspace. Run `{command}`.")
        codes = None if states is None else [*state_codes(states)] or [ALL]
        self.run, self._stopping = Run(), asyncio.Event()
        self._task = asyncio.create_task(self._see_through(self.run, codes))
        return self.run

    async def stop(self) -> None:
        self._stopping.set()
        if self._task:
            await asyncio.wait([self._task])

    async def _see_through(self, run: Run, states: list[str] | None) -> None:
        try:
            if not await run_apart(self._set_up, states, run, self._stopping):
                run.stage = "stopped"
                return
            run.words, run.detail = "Opening the database", ""
            await self._releases.catch_up()
            run.stage, run.skipped = "done", [*map(_in_app_words, run.skipped)]
        except Exception as error:
            run.stage, run.words = "failed", _in_app_words(str(error))


def _in_app_words(message: str) -> str:
    return message.replace(AGAIN, "try again")


async def _setups(request: Request) -> Setups:
    setups: Setups = request.app.state.setups
    return setups


TheSetups = Annotated[Setups, Depends(_setups)]


@router.get("")
def state(setups: TheSetups) -> SetupState:
    return setups.state


@router.get("/run")
async def how_far(setups: TheSetups) -> Run | None:
    return setups.run


@router.post("/run", status_code=202)
async def start(asked: Asked, setups: TheSetups) -> Run:
    return setups.start(asked.states)


@router.delete("/run", status_code=204)
async def stop(setups: TheSetups) -> None:
    await setups.stop()
