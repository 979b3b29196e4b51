"""Serves the page, on loopback only, and joins each tab's socket to a session."""

import asyncio
import errno
import re
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.resources import files
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, QueryParams
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from ..._api.universe import Universe
from ..._base.errors import ResourceError
from ..._base.signals import STOP_SIGNALS, handling
from .session import MOST_UPLOADED, Session, TabStore

# Each open tab's session, and the task that sends its messages.
_Conversations = dict[Session, asyncio.Task[None]]

_SECONDS_TO_BACK_UP = 10
_SERVICE_RESTART = 1012
_USUAL_PORT = 8323
_WINDOWS_PORT_IN_USE = 10048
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
    tokens = secrets.token_hex(24), secrets.token_hex(24)
    conversations: _Conversations = {}
    config = uvicorn.Config(
        _guarded(_application(universe, conversations), *tokens),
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
        ready = partial(announce, *(home + token for token in tokens))
        _Server(config, ready, conversations).run([listener])


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, on_ready: Callable[[], None], conversations: _Conversations
    ) -> None:
        super().__init__(config)
        self._on_ready = on_ready
        self._conversations = conversations

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Let each tab back up what it shows."""
        for session in self._conversations:
            session.submit(None)
        if self._conversations:
            await asyncio.wait(self._conversations.values(), timeout=_SECONDS_TO_BACK_UP)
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
        # The system's own words, less the address that Python adds. Windows has its own numbers.
        is_busy = error.errno in (errno.EADDRINUSE, _WINDOWS_PORT_IN_USE)
        said = (error.strerror or str(error)).partition(" (while")[0].rstrip(".").lower()
        reason = "address already in use" if is_busy else said
        raise ResourceError(f"Cannot listen on port {port}: {reason}. Try --port 0.") from None
    # Connections inherit this. Without it, a small frame waits 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _guarded(application: ASGIApp, token: str, single_use: str) -> ASGIApp:
    """Refuse other users, other sites' pages, and names merely pointed at this machine.

    The token stays in the address, because a cookie would go to every port of the machine.
    Scripts, styles and the icon are the same for everyone, and need none.
    """
    unused = [single_use]

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        own = f"http://{host}"
        is_local = _LOOPBACK.fullmatch(host) and headers.get("origin", own) == own
        is_http = scope["type"] == "http"
        is_public = is_http and scope["path"].endswith((".js", ".css", ".svg"))
        given = QueryParams(scope["query_string"]).get("token", "").encode()
        if is_local and (is_public or secrets.compare_digest(given, token.encode())):
            await application(scope, receive, send)
        elif not is_http:
            await WebSocket(scope, receive, send).close()
        elif is_local and unused and secrets.compare_digest(given, unused[0].encode()):
            unused.clear()
            await RedirectResponse(f"/?token={token}")(scope, receive, send)
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    return guarded


def _application(universe: Universe, conversations: _Conversations) -> Starlette:
    # Read once, so that no request ever names a file.
    assets = {
        file.name: (file.read_bytes(), _MEDIA_TYPES[suffix])
        for file in (files(__package__) / "static").iterdir()
        if (suffix := file.name.rpartition(".")[2]) in _MEDIA_TYPES
    }

    store = TabStore()

    async def asset(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in assets:
            return PlainTextResponse("Not found.", 404)
        content, media_type = assets[name]
        return Response(content, headers=_HEADERS, media_type=media_type)

    async def tab(websocket: WebSocket) -> None:
        await websocket.accept()
        await _converse(websocket, universe, store, conversations)

    return Starlette(
        routes=[Route("/", asset), Route("/{name}", asset), WebSocketRoute("/socket", tab)]
    )


async def _converse(
    websocket: WebSocket, universe: Universe, store: TabStore, conversations: _Conversations
) -> None:
    loop = asyncio.get_running_loop()
    outbox: asyncio.Queue[bytes | None] = asyncio.Queue()

    def post(message: bytes | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(outbox.put_nowait, message)

    def work() -> None:
        try:
            session.run()
        finally:
            post(None)

    async def forward() -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the tab has closed
            while (message := await outbox.get()) is not None:
                await websocket.send_bytes(message)
            await websocket.close(_SERVICE_RESTART)

    session = Session(universe, post, store, websocket.query_params.get("resume"))
    threading.Thread(target=work, daemon=True).start()
    conversations[session] = asyncio.create_task(forward())
    try:
        while (message := await websocket.receive())["type"] == "websocket.receive":
            session.submit(message.get("bytes") or b"")
    finally:
        session.submit(None)
        conversations.pop(session).cancel()
