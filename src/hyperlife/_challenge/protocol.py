"""The challenge's wire format, for both sides. Nothing here does I/O.

A *frame* is a board as it travels: rows of `*` and spaces inside a border of `#`, each line ending
in LF. The border lies where a `Bitboard` has its margin, so one converts to the other in bulk.
"""

import re
from dataclasses import dataclass

from .._base.errors import BadValueError
from .._base.text import quoted
from .._bitboard import Bitboard
from .._rules import Rule
from .._space import Space

MAX_FRAME_BYTES = 16 << 20
MAX_GENERATIONS = 10**6
MAX_MESSAGE_BYTES = 1 << 20
EDGES = ("dead", "wrap")

TOO_SLOW = b"\nToo slow!\n"
SERVER_FULL = b"The server is full. Try again later.\n"
ADDRESS_FULL = b"Too many connections from your address. Try again later.\n"
PRIZE = "Congratulations!You made it!Here's your prize: "

_HEADER = re.compile(rb"# *Round +[0-9]{1,20}: +([0-9]+) +Generations? *#+ *\n")
_BORDER = re.compile(rb"^#{3,}\n", re.MULTILINE)
_TO_DIGITS = bytes.maketrans(b"# *", b"001")
_FROM_DIGITS = bytes.maketrans(b"01", b" *")


@dataclass(frozen=True)
class Variant:
    """The rule and edges of a game. The wire does not carry them: both sides must be told."""

    rule: Rule
    edges: str

    def __post_init__(self) -> None:
        if self.edges not in EDGES:
            raise BadValueError(
                f"A challenge board has dead or wrap edges, not {quoted(str(self.edges))}."
            )
        Space(2, self.edges, (1, 1)).check_rule(self.rule)

    def board(self, width: int, height: int) -> Bitboard:
        return Bitboard(width, height, self.rule, wrap=self.edges == "wrap")


@dataclass(frozen=True)
class Question:
    """What a round asks."""

    width: int
    height: int
    cells: int  # laid out as in a Bitboard
    generations: int


def header(number: int, generations: int) -> bytes:
    return b"\n##### Round %d: %d Generations #####\n" % (number, generations)


def prize(flag: str) -> bytes:
    return f"\n{PRIZE}{flag}\n".encode()


def frame_bytes(width: int, height: int) -> int:
    return (width + 3) * (height + 2)


def frame(board: Bitboard, cells: int) -> bytes:
    stride, height = board.stride, board.height
    bits = format(cells >> stride, "b").zfill(stride * height)[::-1]
    rows = bytearray(bits, "ascii").translate(_FROM_DIGITS)
    rows[::stride] = b"#" * height
    rows[stride - 1 :: stride] = b"\n" * height
    border = b"#" * stride + b"\n"
    return border + rows.replace(b"\n", b"#\n") + border


class Questions:
    """The player's side: finds the rounds in the server's bytes, however they are split.

    It raises `BadValueError` for a broken board, and for anything past a limit.
    """

    def __init__(self) -> None:
        self._lines = bytearray()  # whole lines not yet looked at, with CRLF made LF
        self._unfinished = bytearray()  # the line still arriving
        self._chatter = bytearray()  # what is no part of a round, since the last header
        self._generations: int | None = None  # set from a header to the end of its board
        self._border = b""  # set inside a board
        self._rows = bytearray()

    @property
    def in_round(self) -> bool:
        """Whether a header has come without the whole of its board."""
        return self._generations is not None

    @property
    def message(self) -> str:
        """What the server has said since the last board."""
        text = self._chatter + self._lines + (b"" if self._border else self._unfinished)
        return text.decode(errors="backslashreplace").strip()

    def feed(self, data: bytes) -> None:
        ended, newline, rest = data.rpartition(b"\n")
        if newline:
            self._lines += (self._unfinished + ended + newline).replace(b"\r\n", b"\n")
            self._unfinished.clear()
        self._unfinished += rest

    def next(self) -> Question | None:
        """The next round, or None until more bytes are fed."""
        if self._generations is None and (found := self._skip_to(_HEADER)):
            self._generations = _generations(found[1])
        if self.in_round and not self._border and (found := self._skip_to(_BORDER)):
            self._border = found[0]
        whole = bool(self._border) and self._take_rows()
        self._check_limits(whole)
        if not whole or self._generations is None:
            return None
        width = len(self._border) - 3
        cells = int(b"0" + self._rows[::-1].translate(_TO_DIGITS, b"\n"), 2) << width + 2
        question = Question(width, len(self._rows) // (width + 3), cells, self._generations)
        if question.height == 0:
            raise BadValueError("The board has no rows.")
        self._generations, self._border, self._rows = None, b"", bytearray()
        return question

    def _skip_to(self, line: re.Pattern[bytes]) -> tuple[bytes, ...] | None:
        """Pass the first such line, and return its text and groups. Without one, all is chatter."""
        match = line.search(self._lines)
        if match is None:
            self._chatter += self._lines
            self._lines.clear()
            return None
        found = tuple(map(bytes, (match[0], *match.groups())))
        del self._lines[: match.end()]
        self._chatter.clear()
        return found

    def _take_rows(self) -> bool:
        """Take the rows that have come, and say whether the bottom border followed them."""
        border, lines = self._border, self._lines
        bottom = lines.find(border)
        rows = lines[:bottom] if bottom >= 0 else lines[:]
        blank = b"#" + b" " * (len(border) - 3) + b"#\n" if rows else b""
        if rows.replace(b"*", b" ") != blank * (len(rows) // len(border)):
            number, row = next(
                (number, row)
                for number, row in enumerate(lines.split(b"\n"), 1)
                if row.replace(b"*", b" ") != blank[:-1]
            )
            raise BadValueError(
                f"Row {len(self._rows) // len(border) + number} of the board is "
                f"{quoted(row.decode(errors='backslashreplace'))}, "
                f"not {len(border) - 3} stars and spaces between two '#'."
            )
        self._rows += rows
        del lines[: len(rows) + (len(border) if bottom >= 0 else 0)]
        return bottom >= 0

    def _check_limits(self, whole: bool) -> None:
        chatter = len(self._chatter)
        if not self.in_round:
            chatter += len(self._unfinished)
        else:
            arriving = 0 if whole else len(self._unfinished) - 1  # which may end in CR
            taken = len(self._border) + len(self._rows)
            if taken + max(len(self._border), arriving) > MAX_FRAME_BYTES:
                raise BadValueError("The board is past the limit of 16 MiB.")
        if chatter > MAX_MESSAGE_BYTES:
            raise BadValueError("The server's text between boards is past the limit of 1 MiB.")


def _generations(digits: bytes) -> int:
    digits = digits.lstrip(b"0") or b"0"
    if len(digits) > 10 or int(digits) > MAX_GENERATIONS:
        raise BadValueError("The number of generations is past the limit of 10^6.")
    return int(digits)


class Judge:
    """The server's side: compares a player's bytes with each answer, a line at a time."""

    def __init__(self) -> None:
        self._received = bytearray()  # bytes past one reply begin the next

    def expect(self, answer: bytes) -> None:
        self._awaited = bytearray(answer)
        self._line_length = answer.index(b"\n") + 1

    def feed(self, data: bytes) -> None:
        self._received += data

    def verdict(self) -> bool | None:
        """Whether the reply is right, or None until more bytes are fed.

        A wrong line counts only once it ends or is too long, so that nobody can probe for the
        answer a cell at a time.
        """
        received, awaited = self._received, self._awaited
        end = received.rfind(b"\n", 0, len(awaited)) + 1
        if received[:end] != awaited[:end]:
            return False
        del received[:end], awaited[:end]
        if not awaited:
            return True
        return False if len(received) >= self._line_length else None
