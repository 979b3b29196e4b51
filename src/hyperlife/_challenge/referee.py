"""One game, from the server's side."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from . import protocol
from .dealer import Dealer, Ranges
from .links import Link
from .variant import Variant

_LAST_LOOK_SECONDS = 0.001
_DEALS_A_ROUND = 50


@dataclass(frozen=True)
class Terms:
    """What all the games of one server share."""

    rounds: int
    timeout: float
    pause: float
    ranges: Ranges
    variant: Variant
    seed: int | None
    density: float | None
    banner: bytes
    flag: str = field(repr=False)


class _Lost(Exception):
    """Ends a game. Its text is the outcome for the log."""


class Referee:
    def __init__(self, link: Link, terms: Terms) -> None:
        self._link = link
        self._terms = terms
        self._dealer = Dealer(terms.ranges, terms.variant, terms.seed, terms.density)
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
        deals = 0
        while True:
            deals += 1
            board, cells, generations = self._dealer.deal()
            work = board.advance_in_slices(cells, generations)
            while (answer := next(work)) is None:
                await asyncio.sleep(0)
            # An echo must lose, unless the rule or the size leaves nothing else to deal.
            if answer != cells or deals == _DEALS_A_ROUND:
                header = protocol.header(number, generations, board.size, self._terms.variant)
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
