"""The server: its settings, who is let in, the log, and stopping."""

import asyncio
import io
import ipaddress
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager, suppress
from operator import countOf
from queue import SimpleQueue
from types import FrameType
from typing import Any

from .._base.arguments import real_number, whole_number
from .._base.errors import BadValueError, ResourceError, socket_fault
from .._base.files import AnyPath, file_error, same_file
from .._base.signals import STOP_SIGNALS, handling
from .._base.text import printable
from .._rules import LIFE, Rule
from .._text.decoding import decoded
from . import protocol
from .protocol import Address, Variant
from .referee import Dealer, NumberRange, Referee, SocketLink, StandardLink, Terms

_MAX_FLAG_BYTES = 4096
_OLD_CLIENTS_READ = 2048
_STOP_POLL_SECONDS = 0.05
_BACKLOG = 1024
_SPARE_FILES = 32

_MOST_WAITING = 10_000  # lines
_PATIENCE_SECONDS = 1.0


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 45678,
    rounds: int = 100,
    timeout: float = 2.0,
    pause: float = 0.05,
    seed: int | None = None,
    dimensions: int | None = None,
    width: NumberRange | None = None,
    height: NumberRange | None = None,
    depth: NumberRange | None = None,
    generations: NumberRange | None = None,
    density: float | None = None,
    banner: str | None = None,
    rule: Rule | str = LIFE,
    edges: str = "dead",
    flag: str | None = None,
    flag_file: AnyPath | None = None,
    max_clients: int = 1024,
    max_per_address: int = 512,
    stdio: bool = False,
    ready: Callable[[int], object] | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Host the timed Life challenge until SIGTERM, or until `stop` is set. Logs to standard error.

    `width`, `height`, `depth` and `generations` are a number, or a pair with both ends included;
    their defaults go by the dimensions. The flag is `flag`, or in `flag_file`, or the FLAG
    variable, or made up. `ready` is called with the port once the server listens. With `stdio`,
    one game is played on standard input and output.
    """
    address = Address.checked(host, port, least_port=0)
    max_clients = whole_number(max_clients, "The most clients", least=1)
    max_per_address = whole_number(max_per_address, "The most clients an address", least=1)
    flag = find_flag(flag, flag_file)
    variant = Variant.of(Rule(rule), edges, dimensions)
    dealer = Dealer(variant, width, height, depth, generations, seed, density)
    terms = Terms(
        rounds=whole_number(rounds, "The number of rounds", least=1),
        timeout=real_number(timeout, "The timeout in seconds", 0.001, 10**6),
        pause=real_number(pause, "The pause in seconds", 0, 10**6),
        dealer=dealer,
        banner=protocol.banner(banner) if banner else b"",
        flag=flag or f"flag{{{os.urandom(16).hex()}}}",
    )
    notices = []
    if flag is None:
        notices.append("No flag was given with --flag-file or FLAG, so one was made up.")
    if variant.dimensions == 2 and protocol.board_bytes(dealer.largest) > _OLD_CLIENTS_READ:
        notices.append(f"Boards may pass the {_OLD_CLIENTS_READ:,} bytes that old clients read.")
    with suppress(RuntimeError):  # no loop is running
        asyncio.get_running_loop()
        raise BadValueError("serve() runs its own event loop. Call it in a thread of its own.")

    with _stop_requests(stop) as stopping, closing(Log()) as log:
        if stdio:
            asyncio.run(_until(stopping, _play_on_standard_streams(terms, notices, log)))
            return
        room = make_room(max_clients)
        if room < max_clients:
            notices.append(f"The limit on open files (ulimit -n) leaves room for {room} clients.")
        with _listen(address) as listener:
            lobby = _Lobby(terms, room, max_per_address, log)
            asyncio.run(_until(stopping, lobby.run(listener, notices, ready)))


def find_flag(flag: str | None, path: AnyPath | None) -> str | None:
    """The flag that was given, or the file's, or the FLAG variable's. No message may quote it."""
    if flag is not None and path is not None:
        raise BadValueError("Give a flag or a flag file, not both.")
    if flag is not None:
        return _checked_flag(flag, "The flag")
    if path is not None:
        what = f"The flag in {printable(os.fspath(path))}"
        try:
            with open(path, "rb") as stream:
                return _checked_flag(decoded(stream.read(8 * _MAX_FLAG_BYTES), what), what)
        except OSError as error:
            raise file_error(error, "read", path) from None
    if variable := os.environ.get("FLAG", "").strip():
        return _checked_flag(variable, "The flag in FLAG")
    return None


def _checked_flag(flag: object, what: str) -> str:
    if not isinstance(flag, str):
        raise BadValueError(f"{what} must be text.")
    if len(flag.encode(errors="replace")) > _MAX_FLAG_BYTES:
        raise BadValueError(f"{what} is past the limit of {_MAX_FLAG_BYTES:,} bytes.")
    flag = flag.strip()
    if not flag:
        raise BadValueError(f"{what} is empty.")
    if not flag.isprintable():
        raise BadValueError(f"{what} must be one line of printable text.")
    return flag


class Log:
    """A thread writes it, so that games go on when nobody reads standard error."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[str | None] = SimpleQueue()
        self._dropped = 0
        self._writer = threading.Thread(target=self._write_all, daemon=True)
        self._writer.start()

    def __call__(self, *lines: str) -> None:
        if self._waiting.qsize() >= _MOST_WAITING:
            self._dropped += len(lines)
            return
        self._admit_loss()
        for line in lines:
            self._waiting.put(f"{printable(line)}\n")

    def close(self) -> None:
        """Wait for what is left, for as long as somebody is reading it."""
        self._admit_loss()
        self._waiting.put(None)
        left = None
        while self._writer.is_alive() and left != (left := self._waiting.qsize()):
            self._writer.join(_PATIENCE_SECONDS)

    def _admit_loss(self) -> None:
        if self._dropped:
            self._waiting.put(f"Lines dropped while nobody read this log: {self._dropped:,}\n")
            self._dropped = 0

    def _write_all(self) -> None:
        for line in iter(self._waiting.get, None):
            with suppress(OSError, ValueError, AttributeError):  # a lost log ends no game
                _write(line)


def _write(line: str) -> None:
    """Past the stream's buffer: blocked there, the thread would hold a lock that exit needs."""
    stream = sys.stderr
    if isinstance(stream, io.TextIOWrapper):
        with suppress(io.UnsupportedOperation):
            data = line.encode(stream.encoding, "backslashreplace")
            while data:
                data = data[os.write(stream.fileno(), data) :]
            return
    stream.write(line)
    stream.flush()


def origin_of(host: str) -> str:
    """What the cap for an address counts: an IPv4 address, or the /64 that one IPv6 user holds."""
    address = ipaddress.ip_address(host)
    if isinstance(address, ipaddress.IPv4Address):
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def _listen(address: Address) -> socket.socket:
    """One socket, so that port 0 picks one port. A name with both kinds of address gets IPv4."""
    try:
        choices = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
        family, *_, where = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
        both = address.host == "::" and socket.has_dualstack_ipv6()
        return socket.create_server(where, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except (OSError, UnicodeError) as error:
        raise ResourceError(f"Cannot listen on {address}: {socket_fault(error)}.") from None


def make_room(clients: int) -> int:
    """Raise the limit on open files, often 1,024, and return how many clients then fit."""
    if sys.platform == "win32":
        return clients
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return clients
    # A flood is accepted a backlog at a time, some turns of the loop before it is refused.
    wanted = min(clients + 5 * _BACKLOG, sys.maxsize if hard == resource.RLIM_INFINITY else hard)
    while soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
        except (OSError, ValueError):  # macOS has a ceiling below its "unlimited" hard limit
            wanted = wanted * 3 // 4
    return max(1, min(clients, soft - _SPARE_FILES))


class _Lobby:
    """Starts a game for each connection that the caps allow."""

    def __init__(self, terms: Terms, max_clients: int, max_per_address: int, log: Log) -> None:
        self._log = log
        self._terms = terms
        self._max_clients = max_clients
        self._max_per_address = max_per_address
        self._games: dict[asyncio.Task[None], str] = {}  # and where each player is

    async def run(
        self, listener: socket.socket, notices: list[str], ready: Callable[[int], object] | None
    ) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(self._log_trouble)
        address = Address(*listener.getsockname()[:2])
        server = await asyncio.start_server(self._admit, sock=listener, backlog=_BACKLOG)
        try:
            self._log(f"Listening on {address}", *notices)
            if ready is not None:
                ready(address.port)
            await loop.create_future()
        finally:
            server.close()

    def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer = Address(*(writer.get_extra_info("peername") or ("0.0.0.0", 0))[:2])
        origin = origin_of(peer.host)
        is_full = len(self._games) >= self._max_clients
        if is_full or countOf(self._games.values(), origin) >= self._max_per_address:
            reason = "server full" if is_full else "address full"
            self._log(f"{peer} 0/{self._terms.rounds} refused: {reason}")
            writer.write(protocol.SERVER_FULL if is_full else protocol.ADDRESS_FULL)
            writer.close()
            return
        game = asyncio.create_task(self._host(peer, reader, writer))
        self._games[game] = origin
        game.add_done_callback(self._games.pop)

    async def _host(
        self, peer: Address, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        referee = Referee(SocketLink(reader, writer), self._terms)
        try:
            await referee.run()
        finally:
            self._log(f"{peer} {referee.summary}")
            # The system has all that was sent, unless the player stopped reading.
            writer.transport.abort()

    def _log_trouble(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self._log(f"{context['message']}: {context.get('exception')!r}")


async def _play_on_standard_streams(terms: Terms, notices: list[str], log: Log) -> None:
    link = StandardLink()
    referee = Referee(link, terms)
    try:
        await referee.run()
    finally:
        if not _log_reaches_player():
            log(*notices, f"{link.peer} {referee.summary}")


def _log_reaches_player() -> bool:
    """xinetd, for one, joins standard error to the connection."""
    try:
        return same_file(os.fstat(1), os.fstat(2)) and not os.isatty(2)
    except OSError:
        return True


@contextmanager
def _stop_requests(stop: threading.Event | None) -> Iterator[Callable[[], bool]]:
    """A function that says whether to stop. An interruption waits until the games have ended."""
    requests: list[KeyboardInterrupt | None] = []
    is_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.getsignal(number) for number in STOP_SIGNALS if is_main}
    previous = {n: was for n, was in previous.items() if callable(was) or n == signal.SIGTERM}

    def note(number: int, frame: FrameType | None) -> None:
        try:
            if number != signal.SIGTERM and callable(handler := previous[number]):
                handler(number, frame)
            else:
                requests.append(None)
        except KeyboardInterrupt as interruption:
            requests.append(interruption)

    with handling(dict.fromkeys(previous, note)):
        yield lambda: bool(requests) or (stop is not None and stop.is_set())
    if requests and requests[0] is not None:
        raise requests[0]


async def _until(stopping: Callable[[], bool], work: Coroutine[None, None, None]) -> None:
    """Return when the work ends or a stop is asked for. `asyncio.run` then cancels what is left."""
    task = asyncio.create_task(work)
    while not (task.done() or stopping()):
        await asyncio.wait([task], timeout=_STOP_POLL_SECONDS)
    if task.done():
        task.result()
