"""What both sides agree on: the variants that may be played, and the wire format. No I/O is here.

A *frame* is a board as it travels: rows of `*` and spaces inside a border of `#`, each line ending
in LF. The border lies where a `PackedBoard` has its margin, so one converts to the other in bulk.
Past 2-D each layer is a frame under its label, and the header gives the size, rule and edges.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from .._base.arguments import one_of, whole_number
from .._base.errors import BadValueError
from .._base.text import brief, quoted
from .._engines.light.bitboard import Bitboard, PackedBoard
from .._rules import (
    Rule,
    along_rows,
    check_rule,
    in_form,
    is_life_like,
    is_linear,
    is_spatial,
    surface_of,
    transition_of,
    with_commas,
)
from .._space import Space, axis_name, spell_size

EDGES = ("dead", "wrap")
DIMENSIONS = (2, 3, 4)
_MAX_CELLS_SEEN = 1 << 27

MAX_FRAME_BYTES = 16 << 20
MAX_GENERATIONS = 10**6
MAX_MESSAGE_BYTES = 1 << 20
MAX_BANNER_BYTES = 1 << 16

TOO_SLOW = b"\nToo slow!\n"
SERVER_FULL = b"The server is full. Try again later.\n"
ADDRESS_FULL = b"Too many connections from your address. Try again later.\n"
PRIZE = "Congratulations!You made it!Here's your prize: "

_HEADER = re.compile(
    rb"# *Round +[0-9]{1,20}: +([0-9]+) +Generations?"
    rb"(?: +size=([0-9x]{1,99}) +rule=([!-~]+) +edges=([a-z]{1,99}))? *#+ *\n"
)
_BORDER = re.compile(rb"^#{3,}\n", re.MULTILINE)
_TO_DIGITS = bytes.maketrans(b"# *", b"001")
_FROM_DIGITS = bytes.maketrans(b"01", b" *")


@dataclass(frozen=True)
class Variant:
    rule: Rule
    edges: str
    dimensions: int = 2

    def __post_init__(self) -> None:
        one_of(self.edges, "A challenge board's edges", EDGES)
        allowed = (1,) * is_linear(self.rule) + DIMENSIONS
        if whole_number(self.dimensions, "The number of dimensions") not in allowed:
            raise BadValueError(
                "A challenge board has 2, 3 or 4 dimensions, or 1 under a rule such as Rule 30, "
                f"not {brief(self.dimensions)}."
            )
        transition = transition_of(self.rule)
        if transition.states != 2:
            raise BadValueError(
                f"A challenge board has two states, so {quoted(str(self.rule))} is not supported: "
                f"it is {transition.family} with {transition.states}."
            )
        if surface_of(self.rule) is not None:
            raise BadValueError(
                f"The challenge deals its own boards, so the surface in {quoted(str(self.rule))} "
                "is not supported. Leave it off, and choose dead or wrap edges."
            )
        space = Space(self.dimensions, self.edges, (1,) * self.dimensions)
        check_rule(in_form(self.rule, self.dimensions), space)

    @classmethod
    def of(cls, rule: Rule, edges: str, dimensions: int | None = None) -> "Variant":
        """Unless told otherwise, it has two dimensions, or three for a rule that asks for them."""
        if dimensions is None:
            dimensions = transition_of(rule).dimensions or (3 if is_spatial(rule) else 2)
        return cls(rule, edges, dimensions)

    def board(self, *size: int) -> PackedBoard:
        """A line travels as a board of one row."""
        size += (1,) * (2 - len(size))
        dimensions = 1 if size[1:] == (1,) and is_linear(self.rule) else len(size)
        if dimensions != self.dimensions:
            return replace(self, dimensions=dimensions).board(*size)
        rule = along_rows(self.rule) if dimensions == 1 else self.rule
        transition, wrap = transition_of(rule), self.edges == "wrap"
        if len(size) == 2 and is_life_like(transition):
            return Bitboard(size[0], size[1], rule, wrap=wrap)
        self.check_size(size)
        from .array_board import ArrayBoard

        return ArrayBoard(size, transition, wrap=wrap)

    def check_size(self, size: tuple[int, ...]) -> None:
        reach = transition_of(self.rule).neighbourhood.range
        if math.prod(length + 2 * reach for length in size) > _MAX_CELLS_SEEN:
            raise BadValueError(
                f"A {spell_size(size)} board with a range of {reach} around it is past the limit "
                "of 2^27 cells."
            )


@dataclass(frozen=True)
class Puzzle:
    """What a round asks."""

    size: tuple[int, ...]
    cells: int  # laid out as in a PackedBoard
    generations: int
    variant: Variant | None  # where the header gives it


def banner(text: object) -> bytes:
    if not isinstance(text, str):
        raise BadValueError("The banner must be text.")
    data = text.encode(errors="backslashreplace").replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"
    if len(data) > MAX_BANNER_BYTES:
        raise BadValueError("The banner is past the limit of 64 KiB.")
    if _HEADER.search(data):
        raise BadValueError("The banner holds a round's header, which players would take for one.")
    return data


def header(
    number: int, generations: int, size: tuple[int, ...] = (), variant: Variant | None = None
) -> bytes:
    terms = ""
    if variant is not None and len(size) > 2:
        terms = f" size={spell_size(size)} rule={variant.rule} edges={variant.edges}"
    return f"\n##### Round {number}: {generations} Generations{terms} #####\n".encode()


def prize(flag: str) -> bytes:
    return f"\n{PRIZE}{flag}\n".encode()


def board_bytes(size: tuple[int, ...]) -> int:
    """What a board takes on the wire, with every label as long as the last."""
    width, height, *depths = size
    label = _label([depth - 1 for depth in depths])
    return (len(label) + (width + 3) * (height + 2)) * math.prod(depths)


def frame(board: PackedBoard, cells: int) -> bytes:
    """The whole board as it travels."""
    stride, height = board.stride, board.height
    marks = format(cells, "b").zfill(board.bits)[::-1].encode().translate(_FROM_DIGITS)
    rows = bytearray(marks)
    rows[::stride] = b"#" * (board.bits // stride)
    rows[stride - 1 :: stride] = b"\n" * (board.bits // stride)
    lines = rows.replace(b"\n", b"#\n")
    border, line = b"#" * stride + b"\n", stride + 1
    starts = range(line, len(lines), line * (height + 2))
    return b"".join(
        label + border + lines[start : start + line * height] + border
        for label, start in zip(_labels(board.size), starts, strict=True)
    )


def _labels(size: tuple[int, ...]) -> Iterator[bytes]:
    """The line above each layer, in order. A 2-D board has one layer, and no line."""
    if len(size) <= 2:
        return iter([b""])
    return (_label(list(place[::-1])) for place in product(*map(range, size[:1:-1])))


def _label(place: list[int]) -> bytes:
    names = ", ".join(f"{axis_name(axis)}={at}" for axis, at in enumerate(place, 2))
    return f"{names}\n".encode() if place else b""


class _Round:
    """A round whose header has come."""

    def __init__(self, generations: bytes, size: bytes, rule: bytes, edges: bytes) -> None:
        self.generations = _generations(generations)
        self.size: tuple[int, ...] = ()
        self.variant = None
        if size:
            self.size = tuple(int(length or 0) for length in size.split(b"x"))
            self.variant = Variant(Rule(with_commas(rule.decode())), edges.decode(), len(self.size))
            if 0 in self.size or len(self.size) < 2:
                raise BadValueError(f"The header's size, {size.decode()}, is not a board's.")
            if board_bytes(self.size) > MAX_FRAME_BYTES:
                raise BadValueError("The board is past the limit of 16 MiB.")
        self._labels = _labels(self.size)
        self.label = next(self._labels, None)  # of the layer that comes next
        self._layers: list[bytearray] = []

    def add(self, width: int, rows: bytearray) -> None:
        found = (width, len(rows) // (width + 3))
        if not rows:
            raise BadValueError("The board has no rows.")
        self.size = self.size or found
        if found != self.size[:2]:
            raise BadValueError(
                f"A layer of the {spell_size(self.size)} board is {spell_size(found)}."
            )
        self._layers.append(rows)
        self.label = next(self._labels, None)

    def puzzle(self) -> Puzzle:
        stride = self.size[0] + 2
        marks = (b" " * 2 * stride).join(self._layers)
        cells = int(marks[::-1].translate(_TO_DIGITS, b"\n"), 2) << stride
        return Puzzle(self.size, cells, self.generations, self.variant)


class Puzzles:
    """The player's side: finds the rounds in the server's bytes, however they are split.

    It raises `BadValueError` for a broken board, and for anything past a limit.
    """

    def __init__(self) -> None:
        self._lines = bytearray()  # whole lines not yet looked at, with CRLF made LF
        self._unfinished = bytearray()  # the line still arriving
        self._chatter = bytearray()  # what is no part of a round, since the last header
        self._round: _Round | None = None  # set from a header to the end of its board
        self._border = b""  # set inside a frame
        self._rows = bytearray()

    @property
    def in_round(self) -> bool:
        """Whether a header has come without the whole of its board."""
        return self._round is not None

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

    def next(self) -> Puzzle | None:
        """The next round, or None until more bytes are fed."""
        if self._round is None and (found := self._skip_to(_HEADER)):
            self._round = _Round(*found[1:])
        while (round := self._round) and self._take_frame(round.label or b""):
            self._check_limits(whole=True)
            round.add(len(self._border) - 3, self._rows)
            self._border, self._rows = b"", bytearray()
            if round.label is None:
                self._round = None
                return round.puzzle()
        self._check_limits(whole=False)
        return None

    def _take_frame(self, label: bytes) -> bool:
        """Take what has come of the next frame, and say whether that was all of it."""
        if not self._border and (found := self._skip_to(_BORDER, after=label)):
            self._border = found[0]
        return bool(self._border) and self._take_rows()

    def _skip_to(self, line: re.Pattern[bytes], after: bytes = b"") -> tuple[bytes, ...] | None:
        """Pass the first such line, and return its text and groups. Without one, all is chatter."""
        match = line.search(self._lines)
        if match is None:
            self._chatter += self._lines
            self._lines.clear()
            return None
        if not (self._chatter + self._lines[: match.start()]).endswith(after):
            raise BadValueError(f"The layer {after.decode().strip()} has not come in its turn.")
        found = tuple(bytes(part or b"") for part in (match[0], *match.groups()))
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


class ReplyJudge:
    """The server's side: compares a player's bytes with each answer, a line at a time."""

    def __init__(self) -> None:
        self._received = bytearray()  # bytes past one reply begin the next

    def expect(self, answer: bytes) -> None:
        self._awaited = bytearray(answer)
        # The last line is a border, and the last label is the longest.
        label = answer.rfind(b"z=")
        self._line_length = max(
            len(answer) - answer.rfind(b"\n", 0, -1) - 1,
            answer.find(b"\n", label) + 1 - label if label >= 0 else 0,
        )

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
