"""Golly's rule files: `@TABLE` or `@TREE` as a decision tree, with `@COLORS` and `@NAMES`.

A table's *row* is one transition with its repeated variables and its symmetry written out: a set of
states for each input, one bit a state, and the new state.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, reduce
from itertools import product
from operator import and_
from typing import NamedTuple

import numpy as np

from .._base.errors import BadValueError
from .._base.text import printable, quoted
from .._space import Cell
from .names import MAX_FILE_BYTES, NAME
from .neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from .transition import MAX_STATES, Colour
from .tree import Nodes, Tree

TREE_ORDER = ((-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0))
_TREE_HEADER = ("num_states", "num_neighbors", "num_nodes")

MAX_ROWS = 2**17
_MOST_WORK = 2**22  # branches tried, where a branch over many rows counts as several
Sets = tuple[int, ...]
TableRow = tuple[Sets, int]


class Section(NamedTuple):
    origin: str
    number: int  # of the `@` line
    kind: str
    title: str
    lines: list[tuple[int, str]]  # numbered, with no comments and none empty

    def error(self, number: int, fault: str) -> BadValueError:
        return BadValueError(f"{self.origin}, line {max(number, 1)}: {fault}.")

    def states(self, number: int, value: str) -> int:
        if not re.fullmatch(r"[0-9]{1,3}", value) or not 2 <= int(value) <= MAX_STATES:
            raise self.error(number, f"a rule has 2 to {MAX_STATES} states")
        return int(value)


def read(text: str, origin: str, first_line: int) -> tuple[str, tuple[Tree, ...]]:
    """The rule's name and its tree. One that reads only its own row has a second, for a line."""
    found = _sections(text, origin, first_line)
    start = next(section for section in found if section.kind == "RULE")
    if not re.fullmatch(NAME, start.title):
        raise start.error(start.number, f"{quoted(start.title)} is not a rule's name")
    body = next((section for section in found if section.kind in ("TABLE", "TREE")), None)
    if body is None:
        raise start.error(start.number, "the rule has no @TABLE or @TREE")
    tree = _read_table(body) if body.kind == "TABLE" else _read_tree(body, _shape(found))
    colours: dict[int, Colour] = {}
    names: dict[int, str] = {}
    for section in found:
        if section.kind == "COLORS":
            colours |= _read_colours(section, tree.states)
        elif section.kind == "NAMES":
            lines = (re.fullmatch(r"([0-9]{1,3})\s+(.+)", line) for _, line in section.lines)
            names |= {int(line[1]): printable(line[2])[:40] for line in lines if line}
    tree = replace(tree, colours=colours, state_names=names)
    if any(y for _, y in tree.inputs):
        return start.title, (tree,)
    on_a_line = replace(tree, neighbourhood=MOORE, inputs=tuple((x,) for x, _ in tree.inputs))
    return start.title, (tree, on_a_line)


def _sections(text: str, origin: str, first_line: int) -> list[Section]:
    if len(text) > MAX_FILE_BYTES:
        raise BadValueError(f"{origin} is past the limit of 16 MiB for a rule file.")
    found: list[Section] = []
    for number, whole in enumerate(re.split(r"\r*\n|\r", text.replace("\ufeff", "")), first_line):
        line = whole.partition("#")[0].strip()
        if start := re.fullmatch(r"@(\w+)(.*)", line):
            found.append(Section(origin, number, start[1].upper(), start[2].strip(), []))
        elif line and found:
            found[-1].lines.append((number, line))
    return found


def _shape(found: list[Section]) -> Neighbourhood | None:
    """Golly's trees read 4 or 8 neighbours. A section of our own may say which of them count."""
    stated = next((section for section in found if section.kind == "NEIGHBOURHOOD"), None)
    if stated and stated.title not in ("hexagonal", "horizontal"):
        raise stated.error(stated.number, "the neighbourhood here is hexagonal or horizontal")
    return stated and Neighbourhood(stated.title)


def _read_tree(section: Section, shape: Neighbourhood | None) -> Tree:
    header: dict[str, int] = {}
    rows: list[list[int]] = []  # a node's level, then its entries
    for number, line in section.lines:
        if setting := re.fullmatch(rf"({'|'.join(_TREE_HEADER)}) *= *([0-9]{{1,9}})", line):
            if rows:
                raise section.error(number, f"{setting[1]} must come before the nodes")
            header[setting[1]] = int(setting[2])
            if setting[1] == "num_states":
                section.states(number, setting[2])
            elif setting[1] == "num_neighbors" and header[setting[1]] not in (4, 8):
                raise section.error(number, "num_neighbors is 4 or 8")
            continue
        if len(header) < len(_TREE_HEADER):
            raise section.error(number, f"{', '.join(_TREE_HEADER)} must come first")
        states = header["num_states"]
        if not re.fullmatch(rf"[0-9]{{1,9}}(?:\s++[0-9]{{1,9}}){{{states}}}", line):
            raise section.error(number, f"a node is its level and {states} more numbers")
        level, *entries = row = list(map(int, line.split()))
        if level == 1 and max(entries) >= states:
            raise section.error(number, f"the rule has no state {max(entries)}")
        if level != 1 and any(at >= len(rows) or rows[at][0] != level - 1 for at in entries):
            raise section.error(number, "a node's entries are earlier nodes, one level down")
        rows.append(row)
    last = section.lines[-1][0] if section.lines else section.number
    if not rows or len(rows) != header["num_nodes"] or rows[-1][0] != header["num_neighbors"] + 1:
        raise section.error(last, "the tree does not end with its root, as num_nodes says")
    shape = shape or (MOORE if header["num_neighbors"] == 8 else VON_NEUMANN)
    inputs, seen = TREE_ORDER[8 - header["num_neighbors"] :], {(0, 0), *shape.offsets(2)}
    nodes = Nodes()

    @cache
    def kept(at: int) -> int:
        level, *entries = rows[at]
        if inputs[-level] in seen:
            return nodes.add(level, entries if level == 1 else list(map(kept, entries)))
        if len(set(entries)) > 1:
            raise section.error(section.number, f"the tree reads a cell outside {shape}")
        return kept(entries[0])

    kept(len(rows) - 1)
    return Tree(
        states=header["num_states"],
        neighbourhood=shape,
        inputs=tuple(offset for offset in inputs if offset in seen),
        nodes=nodes.packed(),
    )


def _read_colours(section: Section, states: int) -> dict[int, Colour]:
    """Lines that are no colour are passed over, as Golly does: they change no cell."""
    colours: dict[int, Colour] = {}
    for _, line in section.lines:
        match = re.match(r"(?:(?:color|gradient) *= *)?((?:[0-9]{1,3}(?:[\s,]++|$))++)", line)
        numbers = [min(int(word), 255) for word in re.findall(r"\d+", match[1] if match else "")]
        if len(numbers) >= 6:
            for state in range(1, states):
                share = (state - 1) / max(1, states - 2)
                ends = zip(numbers[:3], numbers[3:6], strict=True)
                red, green, blue = (round(a + share * (b - a)) for a, b in ends)
                colours[state] = (red, green, blue)
        elif len(numbers) >= 4 and numbers[0] < states:
            colours[numbers[0]] = (numbers[1], numbers[2], numbers[3])
    return colours


class _TableShape(NamedTuple):
    neighbourhood: Neighbourhood
    offsets: tuple[Cell, ...]  # in the table's order
    symmetries: tuple[str, ...]  # besides none and permute


_N, _NE, _E, _SE = (0, -1), (1, -1), (1, 0), (1, 1)
_S, _SW, _W, _NW = (0, 1), (-1, 1), (-1, 0), (-1, -1)
_SQUARE = ("rotate4", "rotate4reflect", "reflect_horizontal")
_RINGS = {
    "moore": _TableShape(
        MOORE, (_N, _NE, _E, _SE, _S, _SW, _W, _NW), (*_SQUARE, "rotate8", "rotate8reflect")
    ),
    "vonneumann": _TableShape(VON_NEUMANN, (_N, _E, _S, _W), _SQUARE),
    "hexagonal": _TableShape(
        HEXAGONAL, (_N, _E, _SE, _S, _W, _NW), ("rotate2", "rotate3", "rotate6", "rotate6reflect")
    ),
    "onedimensional": _TableShape(Neighbourhood("horizontal"), (_W, _E), ("reflect",)),
}


class _TableLine(NamedTuple):
    """A transition as written: its words, and the states that each stands for, in their order."""

    number: int
    words: list[str]
    values: dict[str, tuple[int, ...]]

    @property
    def repeated(self) -> list[str]:
        """The variables that are bound, the one that changes fastest last."""
        names = (word for word in self.values if self.words.count(word) > 1 and word[0] != "{")
        return sorted((name for name in names if len(self.values[name]) > 1), reverse=True)


def _read_table(section: Section) -> Tree:
    reader = _TableReader(section)
    lines = [line for number, text in section.lines if (line := reader.read(number, text))]
    states, ring = reader.header(section.lines[-1][0] if section.lines else section.number)
    rows: list[TableRow] = []
    for line in lines:
        for sets, after in _bound(line, section, len(rows)):
            if len(rows) + _most_turns(sets[1:], reader.symmetry) > MAX_ROWS:
                raise _too_long(section, line)
            rows += [((sets[0], *turned), after) for turned in _turns(sets[1:], reader.symmetry)]
    rows += [((1 << state, *[2**states - 1] * len(ring.offsets)), state) for state in range(states)]
    nodes = _Grower(rows, states, reader.symmetry == "permute", section).grow()
    inputs = ((0, 0), *ring.offsets)
    return Tree(states=states, neighbourhood=ring.neighbourhood, inputs=inputs, nodes=nodes)


class _TableReader:
    def __init__(self, section: Section) -> None:
        self._section = section
        self._states = 0
        self._ring: _TableShape | None = None
        self._variables: dict[str, tuple[int, ...]] = {}
        self._has_begun = False
        self.symmetry = ""

    def header(self, number: int) -> tuple[int, _TableShape]:
        if not (self._states and self._ring and self.symmetry):
            raise self._section.error(number, "n_states, neighborhood and symmetries come first")
        return self._states, self._ring

    def read(self, number: int, text: str) -> _TableLine | None:
        setting = re.fullmatch(r"(n_states|neighbou?rhood|symmetries)\s*:\s*(.*)", text.lower())
        if setting:
            self._set(number, setting[1], setting[2])
            return None
        states, ring = self.header(number)
        self._has_begun = True
        if variable := re.fullmatch(r"(?i:var)\s++([^\s=]++)\s*+=(.*)", text):
            self._variables[variable[1]] = self._values(number, variable[2])
            return None
        words = re.findall(r"\{[^{}]*+\}|[^\s,]++", text)
        wanted = len(ring.offsets) + 2
        if (
            states <= 10
            and words
            and words[0].isdigit()
            and (len(words) == 1 or len(words[0]) == wanted)
        ):
            words[:1] = words[0]
        # As in Golly, words may follow. One more state is more likely a slip.
        if words[wanted:] and words[wanted][0].isalpha() and words[wanted] not in self._variables:
            words = words[:wanted]
        if len(words) != wanted:
            raise self._section.error(number, f"a transition has {wanted} states, not {len(words)}")
        line = _TableLine(number, words, {word: self._values(number, word) for word in words})
        if len(line.values[words[-1]]) > 1 and words[-1] not in line.repeated:
            fault = f"the new state {quoted(words[-1])} is a variable that no input binds"
            raise self._section.error(number, fault)
        return line

    def _set(self, number: int, name: str, value: str) -> None:
        error = self._section.error
        if name == "symmetries":
            if self._ring is None:
                raise error(number, "the neighborhood comes before the symmetries")
            if value not in (allowed := ("none", *self._ring.symmetries, "permute")):
                raise error(number, f"the symmetries are one of {', '.join(allowed)}")
            self.symmetry = value
        elif self._has_begun or (self.symmetry and name != "n_states"):
            raise error(number, f"{name} comes too late")
        elif name == "n_states":
            self._states = self._section.states(number, value)
        elif value in _RINGS:
            self._ring = _RINGS[value]
        else:
            raise error(
                number, "the neighborhood is Moore, vonNeumann, hexagonal or oneDimensional"
            )

    def _values(self, number: int, text: str) -> tuple[int, ...]:
        values: dict[int, None] = {}
        for word in re.findall(r"[^\s,{}]+", text) or [""]:
            if word in self._variables:
                values |= dict.fromkeys(self._variables[word])
            elif re.fullmatch(r"[0-9]{1,9}", word) and int(word) < self._states:
                values[int(word)] = None
            else:
                fault = f"is neither a state below {self._states} nor a variable"
                raise self._section.error(number, f"{quoted(word)} {fault}")
        return tuple(values)


def _bound(line: _TableLine, section: Section, rows: int) -> Iterator[TableRow]:
    """The transition for each value of its repeated variables."""
    names = line.repeated
    if rows + math.prod(len(line.values[name]) for name in names) > MAX_ROWS:
        raise _too_long(section, line)
    sets = {word: sum(1 << state for state in values) for word, values in line.values.items()}
    for choice in product(*(line.values[name] for name in names)):
        sets |= {name: 1 << state for name, state in zip(names, choice, strict=True)}
        *inputs, after = (sets[word] for word in line.words)
        yield tuple(inputs), after.bit_length() - 1


def _too_long(section: Section, line: _TableLine) -> Exception:
    return section.error(line.number, f"the table expands past the limit of {MAX_ROWS:,} rows")


def _most_turns(ring: Sets, symmetry: str) -> int:
    if symmetry != "permute":
        return 1
    return math.factorial(len(ring)) // math.prod(map(math.factorial, Counter(ring).values()))


def _turns(ring: Sets, symmetry: str) -> set[Sets]:
    if symmetry == "permute":
        orders: set[Sets] = {()}
        for item in ring:
            orders = {(*o[:at], item, *o[at:]) for o in orders for at in range(len(o) + 1)}
        return orders
    if symmetry == "reflect":
        return {ring, ring[::-1]}
    count = int(symmetry[6]) if symmetry.startswith("rotate") else 1
    sides = [ring, (ring[0], *ring[:0:-1])][: 1 + ("reflect" in symmetry)]
    starts = range(0, len(ring), len(ring) // count)
    return {side[start:] + side[:start] for side in sides for start in starts}


class _Grower:
    """A node is the set of rows that fit the inputs so far, one bit a row. The first one wins."""

    def __init__(self, rows: list[TableRow], states: int, permutes: bool, section: Section) -> None:
        self._after = [after for _, after in rows]
        self._permutes = permutes
        self._section = section
        self._fitting = [
            _fitting(column, states) for column in zip(*(r[0] for r in rows), strict=True)
        ]
        # For each depth, the rows that fit whatever the later inputs are.
        self._sure = [2 ** len(rows) - 1]
        for by_state in reversed(self._fitting):
            self._sure.insert(0, reduce(and_, by_state, self._sure[0]))
        # States that an input does not tell apart are tried once, as the first of them.
        self._alike = [[column.index(fits) for fits in column] for column in self._fitting]
        self._work_left = _MOST_WORK // (1 + len(rows) // 2**12)
        self._nodes = Nodes()
        self._known: dict[tuple[int, int], int] = {}

    def grow(self) -> bytes:
        self._node((), self._sure[-1])
        return self._nodes.packed()

    def _node(self, seen: tuple[int, ...], rows: int) -> int:
        depth = len(seen)
        if depth == len(self._fitting):
            return self._after[(rows & -rows).bit_length() - 1]
        if sure := rows & self._sure[depth]:
            rows &= sure ^ sure - 1  # no later row can win
        if (depth, rows) not in self._known:
            alike = self._alike[depth]
            self._work_left -= len(set(alike)) + len(alike) // 8
            if self._work_left < 0:
                raise self._section.error(
                    self._section.number, "the table's decision tree is past the limit on its size"
                )
            children = {state: self._child(seen, rows, state) for state in dict.fromkeys(alike)}
            self._known[depth, rows] = self._nodes.add(depth, [children[state] for state in alike])
        return self._known[depth, rows]

    def _child(self, seen: tuple[int, ...], rows: int, state: int) -> int:
        if not (self._permutes and seen):
            return self._node((*seen, state), rows & self._fitting[len(seen)][state])
        seen = (seen[0], *sorted((*seen[1:], state)))  # one order stands for them all
        return self._node(seen, reduce(and_, map(list.__getitem__, self._fitting, seen)))


def _fitting(column: Sets, states: int) -> list[int]:
    """For each state of one input, the rows that allow it."""
    numbers = {sets: number for number, sets in enumerate(dict.fromkeys(column))}
    allows = np.array([[sets >> state & 1 for sets in numbers] for state in range(states)], bool)
    bits = np.packbits(allows[:, [numbers[sets] for sets in column]], axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in bits]
