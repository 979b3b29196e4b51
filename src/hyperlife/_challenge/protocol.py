"""What both sides agree on: the address, the variant played and the wire format. It does no I/O.

A *frame* is a board as it travels: rows of `*` and spaces inside a border of `#`, each line ending
in LF. The border lies where a `PackedBoard` has its margin, so one converts to the other in bulk.
Past 2-D each layer is a frame under its label, and the header gives the size, rule and edges.
"""

import math
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from .._base.arguments import one_of, whole_number
from .._base.errors import BadValueError
from .._base.text import brief, printable, quoted
from .._engines.light import Bitboard, PackedBoard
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


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def checked(cls, host: object, port: object, *, least_port: int) -> "Address":
        if not isinstance(host, str) or not host or not host.isprintable():
            raise BadValueError("The host must be a name or an address, such as 127.0.0.1.")
        number = whole_number(port, "The port", least_port, 65535)
        return cls(host.removeprefix("[").removesuffix("]"), number)

    def __str__(self) -> str:
        host = printable(self.host)
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"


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
        if max(size) > MAX_FRAME_BYTES or board_bytes(size) > MAX_FRAME_BYTES:
            raise BadValueError(f"A {spell_size(size)} board is past the limit of 16 MiB.")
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


class Puzzles:
    """The player's side: finds the rounds in the server's bytes, however they are split.

    It raises `BadValueError` for a broken board, and for anything past a limit. The methods that
    read are generators, which yield None whenever they must wait for more bytes.
    """

    def __init__(self) -> None:
        self._lines = bytearray()  # whole lines not yet looked at, with CRLF made LF
        self._unfinished = bytearray()  # the line still arriving
        self._chatter = bytearray()  # what is no part of a round, since the last header
        self.in_round = False  # whether a header has come without the whole of its board
        self._in_frame = False
        self._rounds = self._read_rounds()

    @property
    def message(self) -> str:
        """What the server has said since the last board."""
        text = self._chatter + self._lines + (b"" if self._in_frame else self._unfinished)
        return text.decode(errors="backslashreplace").strip()

    def feed(self, data: bytes) -> None:
        ended, newline, rest = data.rpartition(b"\n")
        if newline:
            self._lines += (self._unfinished + ended + newline).replace(b"\r\n", b"\n")
            self._unfinished.clear()
        self._unfinished += rest

    def next(self) -> Puzzle | None:
        """The next round, or None until more bytes are fed."""
        return next(self._rounds)

    def _read_rounds(self) -> Iterator[Puzzle | None]:
        while True:
            _, count, *terms = yield from self._skip_to(_HEADER)
            generations = int(count.lstrip(b"0")[:10] or 0)  # ten digits are past the limit
            check_generations(generations)
            size, variant = _header_terms(*map(bytes.decode, terms))
            self.in_round = True
            layers = []
            for label in _labels(size):
                (border,) = yield from self._skip_to(_BORDER, after=label)
                rows = yield from self._read_rows(border)
                if not rows:
                    raise BadValueError("The board has no rows.")
                found = (len(border) - 3, len(rows) // len(border))
                size = size or found
                if found != size[:2]:
                    raise BadValueError(
                        f"A layer of the {spell_size(size)} board is {spell_size(found)}."
                    )
                layers.append(rows)
            self.in_round = False
            stride = size[0] + 2
            marks = (b" " * 2 * stride).join(layers)
            cells = int(marks[::-1].translate(_TO_DIGITS, b"\n"), 2) << stride
            yield Puzzle(size, cells, generations, variant)

    def _skip_to(
        self, line: re.Pattern[bytes], after: bytes = b""
    ) -> Generator[None, None, list[bytes]]:
        """Pass the next such line, and return its text and groups. All before it is chatter."""
        while not (match := line.search(self._lines)):
            self._chatter += self._lines
            self._lines.clear()
            if self.in_round:  # the line that is arriving may be a long border
                _check_frame_bytes(len(self._unfinished) - 1)
            arriving = 0 if self.in_round else len(self._unfinished)
            if len(self._chatter) + arriving > MAX_MESSAGE_BYTES:
                raise BadValueError("The server's text between boards is past the limit of 1 MiB.")
            yield
        if not (self._chatter + self._lines[: match.start()]).endswith(after):
            raise BadValueError(f"The layer {after.decode().strip()} has not come in its turn.")
        found = [bytes(part or b"") for part in (match[0], *match.groups())]
        del self._lines[: match.end()]
        self._chatter.clear()
        return found

    def _read_rows(self, border: bytes) -> Generator[None, None, bytearray]:
        """Pass the rest of a frame, and return its rows."""
        self._in_frame = True
        lines, rows = self._lines, bytearray()
        blank = b"#" + b" " * (len(border) - 3) + b"#\n"
        while True:
            bottom = lines.find(border)
            fresh = lines[:bottom] if bottom >= 0 else lines[:]
            if fresh.replace(b"*", b" ") != blank * (len(fresh) // len(blank)):
                raise _bad_row(rows + lines, blank)
            rows += fresh
            del lines[: len(fresh)]
            _check_frame_bytes(len(rows) + 2 * len(border))
            if bottom >= 0:
                del lines[: len(border)]
                self._in_frame = False
                return rows
            _check_frame_bytes(len(border) + len(rows) + len(self._unfinished) - 1)  # less a CR
            yield


def _header_terms(size: str, rule: str, edges: str) -> tuple[tuple[int, ...], Variant | None]:
    if not size:
        return (), None
    lengths = tuple(int(length or 0) for length in size.split("x"))
    variant = Variant(Rule(with_commas(rule)), edges, len(lengths))
    if 0 in lengths or len(lengths) < 2:
        raise BadValueError(f"The header's size, {size}, is not a board's.")
    variant.check_size(lengths)
    return lengths, variant


def _bad_row(rows: bytearray, blank: bytes) -> BadValueError:
    numbered = enumerate(rows.split(b"\n"), 1)
    number, row = next((n, row) for n, row in numbered if row.replace(b"*", b" ") != blank[:-1])
    return BadValueError(
        f"Row {number} of the board is {quoted(row.decode(errors='backslashreplace'))}, "
        f"not {len(blank) - 3} stars and spaces between two '#'."
    )


def _check_frame_bytes(count: int) -> None:
    if count > MAX_FRAME_BYTES:
        raise BadValueError("The board is past the limit of 16 MiB.")


def check_generations(count: int) -> None:
    if count > MAX_GENERATIONS:
        raise BadValueError("The number of generations is past the limit of 10^6.")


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
