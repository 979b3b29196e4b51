"""Serves the page, on loopback only, and joins each tab's socket to a session."""

import asyncio
import re
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.resources import files
from queue import SimpleQueue
from types import FrameType

import uvicorn
from starlette.datastructures import Headers, QueryParams
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from ..._api.universe import Universe
from ..._base.errors import ResourceError, socket_fault
from ..._base.signals import STOP_SIGNALS, handling
from .session import MOST_UPLOADED, Session, TabStore

_SECONDS_TO_BACK_UP = 10
_SERVICE_RESTART = 1012
_USUAL_PORT = 8323
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")
# Not from `mimetypes`, which a Windows registry can make wrong enough to block a module.
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
}
_REFUSAL = "Open the whole address that hyperlife view printed, with its token."


def serve_page(universe: Universe, port: int | None, announce: Callable[[str, str], None]) -> None:
    """Serve until interrupted. Every new tab begins with a copy of the universe.

    `announce` gets the page's address, and one that leads there only once. That one is for a
    browser's command line, which other users of the machine can read.
    """
    site = _Site(universe)
    config = uvicorn.Config(
        site,
        log_level="error",
        lifespan="off",
        ws_max_size=MOST_UPLOADED + 4096,
        ws_per_message_deflate=False,
        ws_ping_interval=None,
        timeout_graceful_shutdown=1,
    )
    config.load()
    with _listen(port) as listener:
        home = f"http://127.0.0.1:{listener.getsockname()[1]}/?token="
        ready = partial(announce, home + site.token, home + site.single_use_token)
        _Server(config, site, ready).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, site: "_Site", on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._site, self._on_ready = site, on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._site.end_sessions()
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Close the sockets first, on SIGHUP too, and only then pass a request to stop on."""
        heeded = {n: found for n in STOP_SIGNALS if callable(found := signal.getsignal(n))}
        asked: list[int] = []

        def stop(number: int, frame: FrameType | None) -> None:
            asked.append(number)
            self.should_exit = True

        with handling(dict.fromkeys(heeded, stop)):
            yield
        if asked:
            heeded[asked[0]](asked[0], None)


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        reason = socket_fault(error)
        raise ResourceError(f"Cannot listen on port {port}: {reason}. Try --port 0.") from None
    # Connections inherit this. Without it, a small frame waits 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Site:
    """The ASGI application: the page's files, and a session for each socket."""

    def __init__(self, universe: Universe) -> None:
        self.token, self.single_use_token = secrets.token_hex(24), secrets.token_hex(24)
        self._universe, self._store = universe, TabStore()
        # Each open tab's inbox, and the task that sends its session's messages.
        self._senders: dict[SimpleQueue[bytes | None], asyncio.Task[None]] = {}
        # Read once, so that no request ever names a file.
        self._assets = {
            f"/{file.name}": Response(file.read_bytes(), 200, _HEADERS, _MEDIA_TYPES[suffix])
            for file in (files(__package__) / "static").iterdir()
            if (suffix := file.name.rpartition(".")[2]) in _MEDIA_TYPES
        }
        self._assets["/"] = self._assets["/index.html"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse other users, other sites' pages, and names merely pointed at this machine.

        The token stays in the address, because a cookie would go to every port of the machine.
        Scripts, styles and the icon are the same for everyone, and need none.
        """
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        own = f"http://{host}"
        is_local = _LOOPBACK.fullmatch(host) and headers.get("origin", own) == own
        given = QueryParams(scope["query_string"]).get("token", "").encode()
        is_allowed = is_local and secrets.compare_digest(given, self.token.encode())
        if scope["type"] != "http":
            websocket = WebSocket(scope, receive, send)
            await (self._converse(websocket) if is_allowed else websocket.close())
            return
        if is_allowed or (is_local and scope["path"].endswith((".js", ".css", ".svg"))):
            response = self._assets.get(scope["path"]) or PlainTextResponse("Not found.", 404)
        elif is_local and secrets.compare_digest(given, self.single_use_token.encode()):
            self.single_use_token = secrets.token_hex(24)  # which nobody is told
            response = RedirectResponse(f"/?token={self.token}")
        else:
            response = PlainTextResponse(_REFUSAL, 403)
        await response(scope, receive, send)

    async def end_sessions(self) -> None:
        """Let each tab back up what it shows."""
        for inbox in self._senders:
            inbox.put(None)
        if self._senders:
            await asyncio.wait(self._senders.values(), timeout=_SECONDS_TO_BACK_UP)

    async def _converse(self, websocket: WebSocket) -> None:
        await websocket.accept()
        loop, ticket = asyncio.get_running_loop(), websocket.query_params.get("resume", "")
        inbox: SimpleQueue[bytes | None] = SimpleQueue()
        outbox: asyncio.Queue[bytes | None] = asyncio.Queue()

        def post(message: bytes | None) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(outbox.put_nowait, message)

        def work() -> None:
            try:
                Session(self._universe, inbox, post, self._store, ticket).run()
            finally:
                post(None)

        async def forward() -> None:
            with suppress(WebSocketDisconnect, RuntimeError):  # the tab has closed
                while (message := await outbox.get()) is not None:
                    await websocket.send_bytes(message)
                await websocket.close(_SERVICE_RESTART)

        threading.Thread(target=work, daemon=True).start()
        self._senders[inbox] = asyncio.create_task(forward())
        try:
            while (message := await websocket.receive())["type"] == "websocket.receive":
                inbox.put(message.get("bytes") or b"")
        finally:
            inbox.put(None)
            self._senders.pop(inbox).cancel()
