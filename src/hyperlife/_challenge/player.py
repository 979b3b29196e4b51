"""The player: connects, answers every round, and says how the game ended."""

import re
import select
import socket
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from time import perf_counter
from typing import BinaryIO

from .._base.arguments import Progress, progress_function, whole_number
from .._base.errors import BadValueError, HyperlifeError, ResourceError, socket_fault
from .._base.files import AnyPath, replacing
from .._base.text import counted, printable
from .._rules import LIFE, Rule
from .._space import spell_size
from . import protocol
from .protocol import Address, Puzzle, Variant

SILENCE_SECONDS = 30.0
_SECONDS_BETWEEN_LOOKS = 1.0

# Other servers word the prize in their own way, or send a bare flag{...}.
_WINNING = re.compile(r"congrat|\byou w[io]n\b(?!')|\w\{[^{}\n]+\}", re.IGNORECASE)
_LATE = re.compile(r"too slow|too late|timed? ?out", re.IGNORECASE)
_WRONG = re.compile(r"wrong|incorrect", re.IGNORECASE)
_BRACED = re.compile(r"\{[^{}\n]*\}")


@dataclass(frozen=True)
class Game:
    """How a game ended."""

    won: bool
    rounds: int  # how many were won; a loss came in the next one
    message: str  # the server's last words, with control characters escaped
    cause: str | None  # the likely reason for a loss
    seconds: float
    undecided: bool = False  # the server closed in silence, which for some servers is a win


def play(
    host: str,
    port: int,
    *,
    rule: Rule | str = LIFE,
    edges: str = "dead",
    rounds: int | None = None,
    transcript: AnyPath | None = None,
    progress: Progress | None = None,
) -> Game:
    """Play one game of the timed Life challenge. A loss is a result; no connection is an error.

    A round whose header gives a rule and edges is played under those. With `rounds`, a silent
    close after so many answers is a win. `transcript` names a file for all that both sides sent.
    `progress` is called with the number of each round once it is answered.
    """
    variant = Variant.of(Rule(rule), edges)
    address = Address.checked(host, port, least_port=1)
    rounds = None if rounds is None else whole_number(rounds, "The number of rounds", least=1)
    variant.board(*[1] * variant.dimensions)  # loads what the rule needs before any clock runs
    progress = progress_function(progress)
    game, interruption = None, None
    try:
        with (
            nullcontext() if transcript is None else replacing(transcript) as record,
            _connect(address) as connection,
        ):
            player = _Player(connection, variant, rounds, record)
            try:
                game = player.play(progress)
            except KeyboardInterrupt as error:
                interruption = error  # raised once the transcript is in place
            if player.unrecorded:
                raise player.unrecorded
    except HyperlifeError as error:
        if game is not None and game.won:
            raise type(error)(f"{error} The game was won. {printable(game.message)}") from None
        raise
    if game is None:
        raise interruption or KeyboardInterrupt
    return game


def _connect(address: Address) -> socket.socket:
    try:
        connection = socket.create_connection(address, SILENCE_SECONDS)
    except (OSError, UnicodeError) as error:
        raise ResourceError(f"Cannot connect to {address}: {socket_fault(error)}.") from None
    with suppress(OSError):  # the server may have hung up already
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


class _Player:
    def __init__(
        self,
        connection: socket.socket,
        variant: Variant,
        rounds: int | None,
        record: BinaryIO | None,
    ) -> None:
        self._connection = connection
        self._variant = variant
        self._rounds = rounds
        self._record = record
        self.unrecorded: OSError | None = None
        self._puzzles = protocol.Puzzles()
        self._answered = 0
        self._is_told = False  # the rule and the edges, by the header
        self._closed = False
        self._silent = False
        self._undecided = False

    def play(self, progress: Progress) -> Game:
        started = perf_counter()
        while True:
            try:
                puzzle = self._next_puzzle()
                if puzzle is None:
                    rounds, cause = self._ending()
                    break
                self._send(self._solve(puzzle))
            except BadValueError as error:
                rounds, cause = self._answered, str(error)
                break
            self._answered += 1
            progress(self._answered)
        message = "\n".join(map(printable, self._puzzles.message.split("\n")))
        return Game(
            cause is None, rounds, message, cause, perf_counter() - started, self._undecided
        )

    def _next_puzzle(self) -> Puzzle | None:
        while (puzzle := self._puzzles.next()) is None and not (self._closed or self._silent):
            self._receive()
        return puzzle

    def _solve(self, puzzle: Puzzle) -> bytes:
        self._is_told = puzzle.variant is not None
        board = (puzzle.variant or self._variant).board(*puzzle.size)
        looked = perf_counter()
        work = board.advance_in_slices(puzzle.cells, puzzle.generations)
        while (cells := next(work)) is None:
            # The largest rounds take hours, so look now and then for a server that has left.
            if perf_counter() > looked + _SECONDS_BETWEEN_LOOKS:
                looked = perf_counter()
                if select.select([self._connection], [], [], 0)[0]:
                    self._receive()
                if self._closed:
                    raise BadValueError(
                        f"The server left before {puzzle.generations:,} generations of a "
                        f"{spell_size(puzzle.size)} board could be computed."
                    )
        return protocol.frame(board, cells)

    def _receive(self) -> None:
        try:
            data = self._connection.recv(1 << 18)
        except TimeoutError:
            self._silent = True
            return
        except OSError:
            data = b""
        self._closed = not data
        self._puzzles.feed(data)
        self._write_down(data)

    def _send(self, reply: bytes) -> None:
        try:
            self._connection.sendall(reply)
        except TimeoutError:
            self._silent = True
        except OSError:
            pass  # the server has gone, but its last words may be waiting
        self._write_down(reply)

    def _write_down(self, data: bytes) -> None:
        if self._record is not None and self.unrecorded is None:
            try:
                self._record.write(re.sub(rb"[^ -~\n]", lambda byte: b"\\x%02x" % byte[0][0], data))
            except OSError as error:
                self.unrecorded = error  # the game goes on without it

    def _ending(self) -> tuple[int, str | None]:
        """The rounds won and the cause of a loss. Only a further header confirms an answer."""
        message, answered = self._puzzles.message, self._answered
        stopped = (
            f"The server was silent for {SILENCE_SECONDS:g} seconds"
            if self._silent
            else "The server closed the connection"
        )
        if self._puzzles.in_round:
            return answered, f"{stopped} before the whole board had come."
        if answered == 0:
            return 0, f"{stopped} before it sent a board."
        words = _BRACED.sub("", message)  # a flag may say anything
        late, wrong = _LATE.search(words), _WRONG.search(words)
        if protocol.PRIZE in message or (_WINNING.search(message) and not (late or wrong)):
            return answered, None
        accepted, is_wordless = answered - 1, self._closed and not message
        if is_wordless and answered == self._rounds:
            return answered, None
        if late:
            cause = "The answer came too late: the network or this machine is too slow."
        elif self._silent:
            cause = f"{stopped} after the answer."
        elif message and not wrong:
            cause = f"{stopped} with a message that is not a prize."
        elif is_wordless and accepted and answered > (self._rounds or 0):
            self._undecided = True
            cause = (
                f"{stopped} after {counted(accepted, 'accepted answer')}, with no word "
                f"on answer {answered}. That may be a win: if the game has {answered} rounds, "
                f"--rounds {answered} counts it as one."
            )
        else:
            cause = f"{stopped}, so the answer was probably wrong."
            if not self._is_told:
                rule, edges = self._variant.rule, self._variant.edges
                cause += f" Does it use another rule than {rule}, or other edges than {edges}?"
        return accepted, cause
