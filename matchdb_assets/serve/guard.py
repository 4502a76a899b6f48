"""Who may ask what. Every request passes through here first.

A release is public data, which any site's page may read. The lists are the user's own, and so
is `setup`, which downloads and writes.
"""

import ipaddress
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from platformdirs import user_state_path
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from matchdb_assets import web
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.files import private_folder, write_text
from matchdb_assets.core.progress import size_text
from matchdb_assets.serve import limits

LISTS = re.compile("/api/lists")
OWN = re.compile("/api/(lists|setup)")
RELEASE = re.compile("/api/(?!lists|setup)|/reconcile")
SHORTEST_TOKEN = 16


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    # With a token, all data needs it. `is_public` exempts the release.
    token: str | None = None
    is_public: bool = False

    def __post_init__(self) -> None:
        if self.is_for_this_machine and not is_loopback(self.host):
            raise MatchdbError(
                f"On {self.host or 'every address'}, other machines could read your lists. Set "
                "MATCHDB_TOKEN to a secret, or add --public to serve the release without lists."
            )
        if self.token is not None and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", self.token):
            raise MatchdbError(
                f"A token needs {SHORTEST_TOKEN} or more ASCII characters, and no spaces."
            )

    @property
    def is_for_this_machine(self) -> bool:
        return self.token is None and not self.is_public

    @property
    def has_lists(self) -> bool:
        return self.token is not None or not self.is_public

    @cached_property
    def lists_token(self) -> str | None:
        """Loopback is open to every user of the machine, so lists always need a token."""
        return _own_token() if self.is_for_this_machine else self.token


def _own_token() -> str:
    """The same at each start, so that a bookmark and an open tab outlive a restart."""
    # An account with no home to write in gets a new one each time.
    with suppress(OSError):
        path = private_folder(user_state_path("matchdb") / "serve") / "token"
        if not path.exists() or path.stat().st_size < SHORTEST_TOKEN:
            write_text(path, secrets.token_urlsafe(24))
        return path.read_text("utf-8").strip()
    return secrets.token_urlsafe(24)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._open_to_any_site = CORSMiddleware(
            self._admit,
            allow_origins=["*"],
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Matchdb-Build"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"]

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                # OpenRefine shows a preview in a frame.
                framing = "" if path.startswith("/reconcile/") else "; frame-ancestors 'none'"
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = web.APP_POLICY + framing
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                headers["Cache-Control"] = "no-store" if OWN.match(path) else "no-cache"
            await send(message)

        admit = self._open_to_any_site if RELEASE.match(path) else self._admit
        return await admit(scope, receive, send_protected)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        most_bytes = limits.UPLOAD_BYTES if LISTS.match(scope["path"]) else limits.REQUEST_BYTES
        if refusal := self._refusal(scope["path"], Headers(scope=scope), most_bytes):
            status, words = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            await JSONResponse({"detail": words}, status, challenge)(scope, receive, send)
        else:
            # This stops a body that does not state its length.
            await RequestBodyLimitMiddleware(self._app, most_bytes)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers, most_bytes: int) -> tuple[int, str] | None:
        access, host, is_own = self._access, headers.get("host", ""), OWN.match(path)
        # A site could otherwise point a name of its own at this machine, and pass for the app.
        if access.is_for_this_machine and not is_loopback(re.sub(r":\d+$", "", host)):
            return 421, "This server answers only to localhost and loopback addresses."
        if is_own and not _is_from_the_app(headers):
            return 403, "Another site's page may not use your lists, or set up your data."
        is_guarded = RELEASE.match(path) and not access.is_public
        if token := access.lists_token if is_own else is_guarded and access.token:
            given = headers.get("authorization", "").encode()
            if not secrets.compare_digest(given, f"Bearer {token}".encode()):
                return 401, "This needs the server's token, as Authorization: Bearer TOKEN."
        if int(headers.get("content-length", 0)) > most_bytes:
            return 413, f"A request may hold at most {size_text(most_bytes)}."
        return None


def _is_from_the_app(headers: Headers) -> bool:
    """Or from a program, which sends neither header. A page cannot forge them."""
    if site := headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is None or origin.partition("://")[2] == headers.get("host")
