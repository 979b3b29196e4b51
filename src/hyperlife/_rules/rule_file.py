"""Golly's rule files: `@TABLE` or `@TREE` as a decision tree, with `@COLORS` and `@NAMES`.

A table's *row* is one transition with its repeated variables and its symmetry written out: a set of
states for each input, one bit a state, and the new state.
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial, reduce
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


def _read_table(section: Section) -> Tree:
    states, ring, symmetry, lines = _table_settings(section)
    variables: dict[str, tuple[int, ...]] = {}

    def values(number: int, text: str) -> tuple[int, ...]:
        found: dict[int, None] = {}
        for word in re.findall(r"[^\s,{}]+", text) or [""]:
            if word in variables:
                found |= dict.fromkeys(variables[word])
            elif re.fullmatch(r"[0-9]{1,9}", word) and int(word) < states:
                found[int(word)] = None
            else:
                fault = f"is neither a state below {states} nor a variable"
                raise section.error(number, f"{quoted(word)} {fault}")
        return tuple(found)

    rows: list[TableRow] = []
    wanted = len(ring.offsets) + 2
    for number, text in lines:
        if variable := re.fullmatch(r"(?i:var)\s++([^\s=]++)\s*+=(.*)", text):
            variables[variable[1]] = values(number, variable[2])
            continue
        words = re.findall(r"\{[^{}]*+\}|[^\s,]++", text)
        is_digits = states <= 10 and words and words[0].isdigit()
        if is_digits and (len(words) == 1 or len(words[0]) == wanted):
            words[:1] = words[0]
        # As in Golly, words may follow. One more state is more likely a slip.
        if words[wanted:] and words[wanted][0].isalpha() and words[wanted] not in variables:
            words = words[:wanted]
        if len(words) != wanted:
            raise section.error(number, f"a transition has {wanted} states, not {len(words)}")
        meanings = {word: values(number, word) for word in words}
        _add_rows(rows, words, meanings, symmetry, partial(section.error, number))
    rows += [((1 << state, *[2**states - 1] * len(ring.offsets)), state) for state in range(states)]
    nodes = _grown(rows, states, symmetry == "permute", section)
    inputs = ((0, 0), *ring.offsets)
    return Tree(states=states, neighbourhood=ring.neighbourhood, inputs=inputs, nodes=nodes)


def _table_settings(section: Section) -> tuple[int, _TableShape, str, list[tuple[int, str]]]:
    """The number of states, the shape, the symmetry, and the lines that are left."""
    states, ring, symmetry = 0, None, ""
    others: list[tuple[int, str]] = []
    number = section.number
    for number, text in section.lines:
        setting = re.fullmatch(r"(n_states|neighbou?rhood|symmetries)\s*:\s*(.*)", text.lower())
        if not setting:
            if not (states and ring and symmetry):
                break
            others.append((number, text))
        elif setting[1] == "symmetries":
            if ring is None:
                raise section.error(number, "the neighborhood comes before the symmetries")
            if (symmetry := setting[2]) not in (allowed := ("none", *ring.symmetries, "permute")):
                raise section.error(number, f"the symmetries are one of {', '.join(allowed)}")
        elif others or (symmetry and setting[1] != "n_states"):
            raise section.error(number, f"{setting[1]} comes too late")
        elif setting[1] == "n_states":
            states = section.states(number, setting[2])
        elif not (ring := _RINGS.get(setting[2])):
            fault = "the neighborhood is Moore, vonNeumann, hexagonal or oneDimensional"
            raise section.error(number, fault)
    if not (states and ring and symmetry):
        raise section.error(number, "n_states, neighborhood and symmetries come first")
    return states, ring, symmetry, others


def _add_rows(
    rows: list[TableRow],
    words: list[str],
    values: dict[str, tuple[int, ...]],
    symmetry: str,
    error: Callable[[str], BadValueError],
) -> None:
    """Write out a transition for each value of its repeated variables, and each symmetry."""
    repeated = (word for word in values if words.count(word) > 1 and word[0] != "{")
    # The one that changes fastest comes last.
    bound = sorted((name for name in repeated if len(values[name]) > 1), reverse=True)
    if len(values[words[-1]]) > 1 and words[-1] not in bound:
        raise error(f"the new state {quoted(words[-1])} is a variable that no input binds")
    choices = math.prod(len(values[name]) for name in bound)
    sets = {word: sum(1 << state for state in states) for word, states in values.items()}
    for choice in product(*(values[name] for name in bound)):
        sets |= {name: 1 << state for name, state in zip(bound, choice, strict=True)}
        own, *around, after = (sets[word] for word in words)
        turns = _turns(tuple(around), symmetry)
        rows += [((own, *turned), after.bit_length() - 1) for turned in turns]
        if max(choices, len(rows)) > MAX_ROWS:
            raise error(f"the table expands past the limit of {MAX_ROWS:,} rows")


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


def _grown(rows: list[TableRow], states: int, permutes: bool, section: Section) -> bytes:
    """A node is the set of rows that fit the inputs so far, one bit a row. The first one wins."""
    fitting = [_fitting(column, states) for column in zip(*(row[0] for row in rows), strict=True)]
    # For each depth, the rows that fit whatever the later inputs are.
    sure_from = [2 ** len(rows) - 1]
    for by_state in reversed(fitting):
        sure_from.insert(0, reduce(and_, by_state, sure_from[0]))
    # States that an input does not tell apart are tried once, as the first of them.
    alike_at = [[column.index(fits) for fits in column] for column in fitting]
    work_left = _MOST_WORK // (1 + len(rows) // 2**12)
    nodes, known = Nodes(), dict[tuple[int, int], int]()

    def node(seen: tuple[int, ...], fit: int) -> int:
        nonlocal work_left
        depth = len(seen)
        if depth == len(fitting):
            return rows[(fit & -fit).bit_length() - 1][1]
        if sure := fit & sure_from[depth]:
            fit &= sure ^ sure - 1  # no later row can win
        if (depth, fit) not in known:
            alike = alike_at[depth]
            work_left -= len(set(alike)) + len(alike) // 8
            if work_left < 0:
                fault = "the table's decision tree is past the limit on its size"
                raise section.error(section.number, fault)
            children = {state: child(seen, fit, state) for state in dict.fromkeys(alike)}
            known[depth, fit] = nodes.add(depth, [children[state] for state in alike])
        return known[depth, fit]

    def child(seen: tuple[int, ...], fit: int, state: int) -> int:
        if not (permutes and seen):
            return node((*seen, state), fit & fitting[len(seen)][state])
        seen = (seen[0], *sorted((*seen[1:], state)))  # one order stands for them all
        return node(seen, reduce(and_, map(list.__getitem__, fitting, seen)))

    node((), sure_from[-1])
    return nodes.packed()


def _fitting(column: Sets, states: int) -> list[int]:
    """For each state of one input, the rows that allow it."""
    numbers = {sets: number for number, sets in enumerate(dict.fromkeys(column))}
    allows = np.array([[sets >> state & 1 for sets in numbers] for state in range(states)], bool)
    bits = np.packbits(allows[:, [numbers[sets] for sets in column]], axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in bits]
