"""What a printout says, cycle by cycle: ours, the exercise's, the puzzle's or a student's.

The text is read as a stream of entries, not of lines, so that it survives being pasted from a web
page with its line breaks turned to spaces.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import quoted
from ..._space import MAX_DIMENSIONS, PLAIN_SEAM, Cell, Seam, Size, axis_name
from ..._text.lines import is_prose, line_error
from ..._text.marks import ADVICE
from .entries import ENTRY, NUMBER, STATES_OR_ENTRY, VERSION
from .marks import states_in

_BYTES_AN_ENTRY = 250
_MAX_INDENT = 1000
_TO_MARKS = b"." + b"#" * 255


class Row(NamedTuple):
    marks: str  # '#' and '.'
    x: int | None  # of the first mark, where the printout says
    y: int | None
    at: int  # its place in the text
    states: bytes | None = None  # one for each mark, under a key


@dataclass
class Block:
    """One cycle. `layers` is keyed by (z, w, ...), and a flat picture by ()."""

    at: int
    cycle: int | None = None
    layers: dict[Cell, list[Row]] = field(default_factory=dict)
    total: int | None = None
    total_at: int = 0
    rule: str | None = None
    size: Size | None = None
    edges: str | None = None
    seam: Seam = PLAIN_SEAM
    background: int = 0
    key: int = 0  # the characters to a cell, if a key gives states
    dimensions: int | None = None
    is_summary: bool = False
    is_ours: bool = False  # and so must end with its total
    lost_ruler: bool = False  # x=0 was marked, but the mark no longer stands above a column

    def rows(self) -> Iterator[Row]:
        return (row for rows in self.layers.values() for row in rows)


class Printout:
    """The blocks of a text, and the places of the words that belong to none of their entries."""

    def __init__(self, text: str, origin: str) -> None:
        text = text.replace("…", "...").replace("−", "-")  # a word processor's doing
        self._has_lines = "\n" in text.strip()
        entries = text.count("\n" if self._has_lines else " ")
        Memory().require(4 * len(text) + _BYTES_AN_ENTRY * entries, "Reading the printout")
        self.text = text
        self.origin = origin
        self.blocks: list[Block] = []
        self.unread: list[int] = []
        self._layer: Cell = ()
        self._x: int | None = None
        self._ruler: int | None = None
        self._has_version = False
        self._last_kind = ""
        self._words_end = 0
        for entry in self._entries():
            kind = entry.lastgroup or ""
            self._take(kind, entry)
            if kind != "time":
                self._last_kind = kind
        if self._has_lines:
            self._check_dead_cells_are_drawn()

    def line_of(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def error(self, at: int, problem: str) -> BadValueError:
        return line_error(self.origin, self.line_of(at), problem)

    def rest_of_line(self, at: int) -> str:
        return self.text[at : at + 200].partition("\n")[0].strip()

    def _entries(self) -> Iterator[re.Match[str]]:
        plain, at = re.compile(ENTRY, re.IGNORECASE), 0
        while True:
            has_key = self.blocks and self.blocks[-1].key and self.blocks[-1].total is None
            pattern = re.compile(STATES_OR_ENTRY, re.IGNORECASE) if has_key else plain
            if not (entry := pattern.search(self.text, at)):
                return
            at = entry.end()
            yield entry

    def _take(self, kind: str, entry: re.Match[str]) -> None:
        at = entry.start()
        is_total = kind == "number" and self._last_kind == "cycle" and self.text[at - 2] == ":"
        if kind in ("row", "number", "word") and at < self._words_end and not is_total:
            return
        match kind:
            case "row":
                self._take_row(entry)
            case "states":
                self._take_states(entry)
            case "layer":
                self._take_layer(entry)
            case "column":
                self._open_block(at).is_ours = True
                self._x = whole(entry["x"])
            case "start" | "cycle":
                self._new_block(at).cycle = whole(entry["after"] or entry["nth"] or "0")
            case "total":
                self._take_total(whole((entry["count"] or entry["counted"]).replace(",", "")), at)
            case "version":
                if not 1 <= int(entry["edition"]) <= VERSION:
                    raise self.error(
                        at, f"a printout of version {entry['edition']} needs a newer hyperlife."
                    )
                self._has_version = True
            case "rule":
                self._open_block(at).rule = entry["rule_text"]
            case "board":
                self._take_board(entry)
            case "background":
                self._open_block(at).background = 1
            case "key":
                self._open_block(at).key = 1 if entry["key1"] else 2
            case "dimensions":
                self._open_block(at).dimensions = int(entry["axes"])
            case "summary":
                self._open_block(at).is_summary = True
            case "number":
                self._take_number(entry)
            case "word":
                self._take_words(entry)

    def _new_block(self, at: int) -> Block:
        self.blocks.append(Block(at, is_ours=self._has_version))
        self._layer, self._x, self._ruler = (), None, None
        return self.blocks[-1]

    def _open_block(self, at: int) -> Block:
        """The block that an entry belongs to. A total closes one, unless it stands at the top."""
        if self.blocks:
            block = self.blocks[-1]
            if block.total is None or (block.cycle is not None and not self._total_is_last(block)):
                return block
        return self._new_block(at)

    @staticmethod
    def _total_is_last(block: Block) -> bool:
        first = next(block.rows(), None)
        return first is not None and first.at < block.total_at

    def _take_total(self, total: int, at: int) -> None:
        block = self.blocks[-1] if self.blocks else self._new_block(at)
        is_repeated = block.cycle is not None and block.total == total
        if block.total is not None and not is_repeated:
            block = self._new_block(at)
        block.total, block.total_at = total, at

    def _take_board(self, entry: re.Match[str]) -> None:
        block = self._open_block(entry.start())
        sides = entry["size"].lower().split("x")
        block.size = tuple(None if side == "inf" else whole(side) for side in sides)
        block.edges = entry["edges"].lower()
        shift = whole(entry["shift"] or "0")
        block.seam = Seam(
            int(entry["twist"] not in ("x", "X")),
            (shift, 0) if entry["shifted"] in ("x", "X") else (0, shift),
        )

    def _take_states(self, entry: re.Match[str]) -> None:
        at, block = entry.start("state_marks"), self.blocks[-1]
        states = states_in(entry["state_marks"].upper(), block.key)
        if states is None:
            raise self.error(at, f"{quoted(entry['state_marks'])} does not follow the key above.")
        y = None if entry["state_y"] is None else whole(entry["state_y"])
        row = Row(states.translate(_TO_MARKS).decode(), self._x, y, at, states)
        block.layers.setdefault(self._layer, []).append(row)

    def _take_layer(self, entry: re.Match[str]) -> None:
        at = entry.start()
        block = self._open_block(at)
        pairs = re.findall(rf"([zwx][0-9]*) *[=:] *({NUMBER})", entry[0].lower())
        pairs = pairs or [("z", entry["z"])]
        names = [axis_name(axis) for axis in range(2, min(len(pairs) + 2, MAX_DIMENSIONS))]
        values = dict(pairs)
        if len(pairs) != len(names) or values.keys() != set(names):
            raise self.error(at, "a layer is named by z, w, x5, x6 and so on, each once.")
        layer = tuple(whole(values[name]) for name in names)
        if layer in block.layers:
            raise self.error(
                at,
                f"the layer {quoted(entry[0])} comes twice in one cycle. Start each cycle with a "
                "line like 'After 2 cycles', and each layer with one like 'z=0' or 'z=0, w=1'.",
            )
        if block.layers and len(layer) != len(self._layer):
            raise self.error(at, f"{quoted(entry[0])} has other axes than the layer before it.")
        block.layers[layer] = []
        self._layer = layer

    def _take_row(self, entry: re.Match[str]) -> None:
        at = entry.start("marks")
        marks = entry["marks"]
        if len(marks) < 8 and self._has_lines and is_prose(self.rest_of_line(at)):
            self._skip_line(entry.start())  # a comment or a title, such as "# My glider"
            return
        block = self._open_block(at)
        # On a single line spaces separate rows; on several, single cells.
        pieces = [marks.replace(" ", "")] if self._has_lines else marks.split()
        x = self._x if self._ruler is None else self._column(at) - self._ruler
        y = None if entry["y"] is None else whole(entry["y"])
        rows = block.layers.setdefault(self._layer, [])
        for piece in pieces:
            plain = piece.replace("*", "#").replace("O", "#").replace("o", "#")
            rows.append(Row(plain, x, y, at))

    def _take_number(self, entry: re.Match[str]) -> None:
        """A total with no words, or the exercise's ruler: a 0 above the column x=0."""
        at = entry.start()
        above_row = re.compile(rf"\s++(?:{NUMBER}[ \t]++)?[.#*]").match(self.text, entry.end())
        in_list = re.compile(rf"[ \t]++{NUMBER}").match(self.text, entry.end())
        if above_row and entry[0] == "0":
            if "\n" in above_row[0] and not self.text[at - self._column(at) : at].strip():
                self._open_block(at)
                self._ruler = self._column(at)
            else:
                self._open_block(at).lost_ruler = True
        elif (self._last_kind in ("start", "cycle") or self._ends_cycle(entry)) and not (
            above_row or in_list
        ):
            self._take_total(whole(entry[0]), at)
        else:
            self.unread.append(at)

    def _ends_cycle(self, entry: re.Match[str]) -> bool:
        """Whether a number stands alone under the rows of a cycle that has no total yet."""
        if self._last_kind != "row" or self.text[entry.start() - 1] != "\n":
            return False
        is_open = self.blocks and self.blocks[-1].cycle is not None and not self.blocks[-1].total
        return bool(is_open) and self.rest_of_line(entry.start()) == entry[0]

    def _take_words(self, entry: re.Match[str]) -> None:
        word = entry[0][:200]
        if not is_prose(word) and 2 * sum(mark in ".#" for mark in word) > len(word):
            stray = re.search(r"[^.#*oO]", entry[0])
            assert stray is not None
            raise self.error(entry.start(), f"{quoted(stray[0])} is not a cell. {ADVICE}")
        self._skip_line(entry.start())

    def _check_dead_cells_are_drawn(self) -> None:
        """Rows with no '.' that start or run unevenly have spaces for their dead cells."""
        rows = [row for block in self.blocks for row in block.rows() if row.x is None]
        if any("." in row.marks for row in rows):
            return
        shapes = set()
        for row in rows:
            is_spaced = len(row.marks) > 1 and self.text[row.at + 1] == " "
            shapes.add((self._column(row.at), is_spaced))
            if len(shapes) > 1:
                raise self.error(row.at, f"a space is not a cell. {ADVICE}")

    def _skip_line(self, at: int) -> None:
        """Pass over loose words to the end of their line. Entries among them still count."""
        self.unread.append(at)
        if self._has_lines:
            self._words_end = self.text.find("\n", at) + 1 or len(self.text)

    def _column(self, at: int) -> int:
        before = self.text[max(0, at - _MAX_INDENT) : at]
        return len(before) - before.rfind("\n") - 1


def whole(text: str) -> int:
    """A number in decimal, however long: `int` refuses more than 4,300 digits."""
    return int(text) if len(text) < 600 else int(Decimal(text))
