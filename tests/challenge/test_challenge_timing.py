"""The referee's pause and deadline, on a clock that moves only when told to."""

import asyncio
import inspect
import re
import selectors

import pytest
from challenge_support import FLAG, HEADER, PRIZE, solved

from hyperlife import Rule, serve
from hyperlife._challenge.protocol import Variant
from hyperlife._challenge.referee import Dealer, Referee, Terms

USUAL = {name: found.default for name, found in inspect.signature(serve).parameters.items()}
TOO_SLOW = b"\nToo slow!\n"


class Clock(selectors.DefaultSelector):
    """Skips each wait in place of sitting through it."""

    now = 0.0

    def select(self, timeout=None):
        self.now += timeout
        return super().select(0)


class Player:
    """A link. `reply(answer)` gives the pieces to send, each with its seconds after the board."""

    def __init__(self, clock, reply):
        self.clock, self.reply, self.heard = clock, reply, []
        self.stream = asyncio.StreamReader()

    async def send(self, data):
        self.heard.append((self.clock.now, data))
        if data.startswith(b"#"):
            generations = int(HEADER.fullmatch(self.heard[-2][1])[2])
            for seconds, piece in self.reply(solved(data, generations)):
                asyncio.get_running_loop().call_later(seconds, self.stream.feed_data, piece)

    async def receive(self):
        return await self.stream.read(1 << 16)


def game(reply, rounds=2, banner=b"", stall_at=None):
    """The referee's summary, and each of its writes with the time."""
    dealer = Dealer(Variant(Rule(), "dead"), seed=1)
    terms = Terms(rounds, USUAL["timeout"], USUAL["pause"], dealer, banner, FLAG)
    clock = Clock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now
    if stall_at is not None:
        loop.call_at(stall_at, setattr, clock, "now", 100)

    async def run():
        player = Player(clock, reply)
        referee = Referee(player, terms)
        await referee.run()
        return referee.summary, player.heard

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(run())


def test_old_clients_get_each_header_alone_and_then_each_board_in_one_write():
    summary, (*writes, (_, prize)) = game(lambda answer: [(0.01, answer)], rounds=20)
    assert (summary, prize, len(writes)) == ("20/20 won", PRIZE, 40)
    for number, ((sent, header), (later, board)) in enumerate(
        zip(writes[::2], writes[1::2], strict=True), 1
    ):
        assert int(HEADER.fullmatch(header)[1]) == number
        assert later - sent == pytest.approx(0.05)
        assert re.fullmatch(rb"(#{10,34}\n)(#[ *]{8,32}#\n){8,32}\1", board)
        assert b"#\n# " in board


def test_a_banner_comes_alone_before_the_first_header():
    _, (banner, header, *_) = game(lambda answer: [(0, answer)], banner=b"Hello\n")
    assert banner == (0, b"Hello\n") and header[0] == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("reply", "summary"),
    [
        (lambda answer: [(1.9, answer)], "2/2 won"),
        (lambda answer: [(2.1, answer)], "0/2 too slow"),
        (lambda answer: [(0, answer[:-1])], "0/2 too slow"),
        (lambda answer: [(n / 1000, bytes([b])) for n, b in enumerate(answer)], "2/2 won"),
        (lambda answer: [(n / 10, bytes([b])) for n, b in enumerate(answer)], "0/2 too slow"),
    ],
    ids=["just in time", "late", "unended", "in pieces", "dribbled"],
)
def test_the_whole_reply_has_two_seconds(reply, summary):
    found, heard = game(reply)
    assert (found, heard[-1][1]) == (summary, PRIZE if "won" in summary else TOO_SLOW)


def test_a_stalled_server_does_not_blame_a_player_who_was_on_time():
    assert game(lambda answer: [(1, answer)], stall_at=0.5)[0] == "2/2 won"
