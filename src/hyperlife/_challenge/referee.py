"""One game, from the server's side: its boards, its judging, and its link to the player."""

import asyncio
import hashlib
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from typing import Protocol

from .._base.arguments import real_number, whole_number
from .._base.errors import BadValueError
from .._base.text import brief, digits, quoted
from .._base.threads import BackgroundWork
from .._engines.light import PackedBoard
from . import protocol
from .protocol import Address, Variant

NumberRange = int | tuple[int, int] | range  # a number, or a pair with both ends included

# The lengths and the generations, by dimensions. A plain Python player can keep up with these.
DEFAULTS = {
    1: ((16, 64), (16, 64)),
    2: ((8, 32), (16, 64)),
    3: ((6, 12), (4, 16)),
    4: ((4, 6), (2, 8)),
}
_DENSITY_BITS = 16

_LAST_LOOK_SECONDS = 0.001
_DEALS_A_ROUND = 50

_CHUNK = 1 << 16


class Dealer:
    """Makes boards whose sizes and generations lie in the given ranges.

    The random bits are SHAKE-256 of a key and a counter. Unlike those of `random`, they cannot be
    predicted from earlier boards, and a seed gives the same ones in every version of Python.
    """

    def __init__(
        self,
        variant: Variant,
        width: NumberRange | None = None,
        height: NumberRange | None = None,
        depth: NumberRange | None = None,
        generations: NumberRange | None = None,
        seed: int | None = None,
        density: float | None = None,
    ) -> None:
        self.variant = variant
        dimensions = variant.dimensions
        if depth is not None and dimensions <= 2:
            raise BadValueError("A depth is for boards of 3 or 4 dimensions.")
        if dimensions == 1:
            if height not in (None, 1, (1, 1)):
                raise BadValueError("A line is a board of one row, so it takes no height.")
            height = 1
        usual_length, usual_generations = DEFAULTS[dimensions]
        spans = [(width, "The width"), (height, "The height")]
        spans += [(depth, "The depth")] * (dimensions - 2)
        self._lengths = [_range(span, usual_length, what) for span, what in spans]
        self._generations = _range(generations, usual_generations, "The number of generations")
        self.largest = tuple(lengths[-1] for lengths in self._lengths)
        variant.check_size(self.largest)
        protocol.check_generations(self._generations[-1])
        self._key = None if seed is None else digits(whole_number(seed, "The seed")).encode()
        if density is not None:
            density = real_number(density, "The density", 0.001, 0.999)
        self._density = density

    def deals(self) -> Iterator[tuple[PackedBoard, int, int]]:
        """One game's boards, each with its cells and a number of generations."""
        key, draws = self._key or os.urandom(32), count(1)

        def random(bits: int) -> int:
            """At least so many random bits."""
            stream = hashlib.shake_256(b"%d %b" % (next(draws), key))
            return int.from_bytes(stream.digest((bits + 7) // 8), "little")

        def choose(choices: range) -> int:
            return choices[random(64) % len(choices)]

        while True:
            board = self.variant.board(*map(choose, self._lengths))
            cells = self._cells(board, random) & board.inside
            # One old client knows a board only by a row that starts with a dead cell.
            if cells & board.left_column == board.left_column:
                cells ^= 1 << board.stride + 1
            yield board, cells, choose(self._generations)

    def _cells(self, board: PackedBoard, random: Callable[[int], int]) -> int:
        if self._density is None:
            # One cell in 16 starts a clump, and may spread right and down: 12% end up alive.
            a, b, c, d, east, south = (random(board.bits) for _ in range(6))
            clumps = a & b & c & d
            return clumps | (clumps << 1) & east | (clumps << board.stride) & south
        # Each bit of the density, from the lowest, halves the chance of life or of death.
        share, cells = round(self._density * 2**_DENSITY_BITS), 0
        for bit in range(_DENSITY_BITS):
            coins = random(board.bits)
            cells = cells | coins if share >> bit & 1 else cells & coins
        return cells


def _range(span: NumberRange | None, usual: NumberRange, what: str) -> range:
    span = usual if span is None else span
    if isinstance(span, range) and span.step == 1:
        span = (span.start, span.stop - 1)
    ends = span if isinstance(span, tuple | list) else (span, span)
    if len(ends) != 2:
        raise BadValueError(f"{what} is a number or a pair like (8, 32), not {quoted(str(span))}.")
    low, high = (whole_number(end, what, least=1) for end in ends)
    if low > high:
        raise BadValueError(f"{what} must rise, not fall from {brief(low)} to {brief(high)}.")
    return range(low, high + 1)


@dataclass(frozen=True)
class Terms:
    """What all the games of one server share."""

    rounds: int
    timeout: float
    pause: float
    dealer: Dealer
    banner: bytes
    flag: str = field(repr=False)


class Link(Protocol):
    async def send(self, data: bytes) -> None:
        """Write at once, and wait until the system has taken all of it."""

    async def receive(self) -> bytes:
        """Some bytes, or none at the end of the stream. Cancelling this loses nothing."""


class _Lost(Exception):
    """Ends a game. Its text is the outcome for the log."""


class Referee:
    def __init__(self, link: Link, terms: Terms) -> None:
        self._link = link
        self._terms = terms
        self._deals = terms.dealer.deals()
        self._judge = protocol.ReplyJudge()
        self._rounds_won = 0
        self._outcome = "server stopped"

    @property
    def summary(self) -> str:
        return f"{self._rounds_won}/{self._terms.rounds} {self._outcome}"

    async def run(self) -> None:
        try:
            if self._terms.banner:
                await self._send(self._terms.banner)
                await asyncio.sleep(self._terms.pause)
            for number in range(1, self._terms.rounds + 1):
                await self._round(number)
                self._rounds_won = number
            await self._send(protocol.prize(self._terms.flag))
            self._outcome = "won"
        except _Lost as loss:
            self._outcome = str(loss)
        except OSError:
            self._outcome = "hung up"

    async def _round(self, number: int) -> None:
        header, board, answer = await self._deal(number)
        self._judge.expect(answer)
        await self._send(header)
        # Old clients take each receive for one message, so the header must arrive alone.
        await asyncio.sleep(self._terms.pause)
        await self._send(board)
        # When the server itself runs late, a reply that came in time is still unread as the
        # timer fires. The last look finds it.
        for allowance in (self._terms.timeout, _LAST_LOOK_SECONDS):
            with suppress(TimeoutError):
                async with asyncio.timeout(allowance):
                    return await self._hear_reply()
        with suppress(_Lost, OSError):
            await self._send(protocol.TOO_SLOW)
        raise _Lost("too slow")

    async def _deal(self, number: int) -> tuple[bytes, bytes, bytes]:
        """The header, the board and its answer."""
        for board, cells, generations in islice(self._deals, _DEALS_A_ROUND):
            work = board.advance_in_slices(cells, generations)
            while (answer := next(work)) is None:
                await asyncio.sleep(0)
            # An echo must lose, unless the rule or the size leaves nothing else to deal.
            if answer != cells:
                break
        assert answer is not None
        header = protocol.header(number, generations, board.size, self._terms.dealer.variant)
        return header, protocol.frame(board, cells), protocol.frame(board, answer)

    async def _hear_reply(self) -> None:
        while (right := self._judge.verdict()) is None:
            if not (data := await self._link.receive()):
                raise _Lost("hung up")
            self._judge.feed(data)
        if not right:
            raise _Lost("wrong answer")

    async def _send(self, data: bytes) -> None:
        try:
            async with asyncio.timeout(max(self._terms.timeout, 1)):
                await self._link.send(data)
        except TimeoutError:
            raise _Lost("not reading") from None


class SocketLink:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        writer.transport.set_write_buffer_limits(0)
        with suppress(OSError):  # the player may have hung up already
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def send(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()

    async def receive(self) -> bytes:
        return await self._reader.read(_CHUNK)


class StandardLink:
    """Standard input and output.

    They may be files, terminals or one shared socket, which asyncio cannot all wait on. So a
    thread makes the blocking calls in each direction.
    """

    def __init__(self) -> None:
        self._reading: asyncio.Future[bytes] | None = None
        self.peer = os.environ.get("SOCAT_PEERADDR") or "stdio"
        with suppress(OSError):
            connection = socket.socket(fileno=1)
            try:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.peer = str(Address(*connection.getpeername()[:2]))
            finally:
                connection.detach()

    async def send(self, data: bytes) -> None:
        while data:
            data = await _on_a_thread(partial(_write_output, data))

    async def receive(self) -> bytes:
        self._reading = self._reading or asyncio.ensure_future(_on_a_thread(_read_input))
        data = await asyncio.shield(self._reading)
        self._reading = None
        return data


def _write_output(data: bytes) -> bytes:
    """Write some, and return the rest."""
    return data[os.write(1, data) :]


def _read_input() -> bytes:
    try:
        return os.read(0, _CHUNK)
    except OSError:
        return b""


async def _on_a_thread(call: Callable[[], bytes]) -> bytes:
    """Unlike `asyncio.to_thread`, this lets the process end while the call is blocked."""
    loop, done = asyncio.get_running_loop(), asyncio.Event()

    def work() -> bytes:
        try:
            return call()
        finally:
            with suppress(RuntimeError):  # the game is over, and its loop closed
                loop.call_soon_threadsafe(done.set)

    background = BackgroundWork(work)
    await done.wait()
    return background.wait() or b""
