"""Golly's macrocell: a quadtree, one node a line and children first. It is never expanded.

A line is an 8x8 leaf in `.`, `*` and `$`, or `level nw ne sw se`. Nodes count from 1, and 0 is
empty. At level 1 the four numbers are the states of cells. The last node is the root, and the
top-left cell of its south-east quarter is (0, 1).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import quoted
from ..._cells import CellList, Cells, place
from ..._cells.quadtree import LEAF_LEVEL, Quadtree, Table
from ..._document import Document
from ..._space import Cell
from ..holding import cannot_hold
from ..parsing.columns import Layout, integer_rows
from ..parsing.lines import Source, encoded, remarks
from ..parsing.numbers import joined, spelled_rows
from . import header as golly
from . import runs

MAX_LEVEL = 4096
_DRAWN_LEVEL = 3
_LEAF_ALPHABET = runs.Alphabet(".", "*", "$\n", ignored=" \t", counts=False)
_BYTES_A_LINE = 400
_LINES_A_BATCH = 2**15

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class _Nodes:
    """Indexed by node number, with the empty node at 0."""

    source: Source
    lines: Indices
    levels: Indices
    children: Indices  # [node, quarter]
    drawn: Table  # [node, y]: the rows of a leaf, with x as the bit

    def check(self, faulty: NDArray[np.bool_] | np.bool_, message: str) -> None:
        if faulty.any():
            raise self.source.line_error(int(self.lines[faulty.argmax()]), message)


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    start = golly.Remarks.signature(source, r"\[M[12]\]")
    if start is None:
        raise source.error(0, "a macrocell file starts with '[M2]'.")
    if (timeline := text.find("\n#FRAMES")) >= 0:
        raise source.error(timeline + 1, "this is a timeline. Save one of its frames from Golly.")
    found = golly.Remarks(source)
    found.add_all(start)
    Memory().require(_BYTES_A_LINE * text.count("\n") + 4 * len(text), f"Reading {origin}")
    nodes = _read_nodes(source, start)
    if len(nodes.levels) == 1:
        return found.document(CellList.empty(2))
    _check_links(nodes)
    return replace(found.document(_tree(nodes, found.rule)), notices=_cut_notice(nodes))


def check_settings(document: Document) -> None:
    golly.check_settings("macrocell", document)


def write(document: Document, stream: BinaryIO) -> None:
    cells = place(document.cells, tuple(-half for half in golly.centre(document.size)))
    level = _level_around(cells)
    if level > MAX_LEVEL:
        raise cannot_hold("macrocell", f"a depth past {MAX_LEVEL:,}", document, large=True)
    lines = ["[M2] (hyperlife)", f"#R {golly.spell_rule(document)}"]
    lines += [f"#G {document.generation}"] if document.generation else []
    stream.write(encoded(lines + remarks(document, "#N ", "#C ")))
    if cells.population:
        for part in _spell(Quadtree.of(cells).reframed(_root_corner(level), level)):
            stream.write(part)


def _root_corner(level: int) -> Cell:
    return -(2 ** (level - 1)), 1 - 2 ** (level - 1)


def _read_nodes(source: Source, start: int) -> _Nodes:
    first = source.text.count("\n", 0, start)
    lines = ["", *map(str.strip, source.text[start:].split("\n"))]
    used = np.array([0, *(at for at, line in enumerate(lines) if line and line[0] != "#")])
    is_leaf = np.array([line.startswith((".", "*", "$")) for line in lines])
    leaves, inner = np.flatnonzero(is_leaf[used]), np.flatnonzero(~is_leaf[used])[1:]
    nodes = _Nodes(
        source,
        lines=used + (first - 1),
        levels=np.where(is_leaf[used], _DRAWN_LEVEL, 0),
        children=np.zeros((len(used), 4), np.int64),
        drawn=np.zeros((len(used), 8), np.uint32),
    )
    drawings = Source("\n".join([lines[at] for at in used[leaves].tolist()]), source.origin)
    nodes.drawn[leaves] = _read_leaves(drawings, source, nodes.lines[leaves])

    for at in used[leaves].tolist():
        lines[at] = ""
    numbered = Source("\n" * first + "\n".join(lines[1:]), source.origin)
    rows = np.zeros((len(used), 5), np.int64)
    found = integer_rows(numbered, 0, Layout(5, [0, 1, 2, 3, 4]))
    if len(found) != len(inner):
        raise BadValueError(f"{source.origin} has a line that is neither a leaf nor a node.")
    rows[inner] = found.clip(-1, 2**60)
    nodes.levels[inner] = rows[inner, 0]
    nodes.children[:] = rows[:, 1:]
    nodes.check(nodes.levels > MAX_LEVEL, f"the tree is past the limit of {MAX_LEVEL:,} levels.")
    nodes.check(
        (rows < 0).any(axis=1) | ((nodes.levels == 0) & (used > 0)),
        "a node is a level of 1 or more, then four numbers that are not negative.",
    )
    return nodes


def _read_leaves(drawings: Source, source: Source, lines: Indices) -> NDArray[np.uint64]:
    """Leaves are run-length text with no counts, in which a line end starts the next plane."""
    try:
        cells, _ = runs.parse(drawings, 0, len(drawings.text), _LEAF_ALPHABET)
    except runs.StrayCharacterError as stray:
        raise source.line_error(
            int(lines[drawings.text.count("\n", 0, stray.position)]),
            f"{quoted(drawings.text[stray.position])} is not part of a leaf: '.', '*' or '$'.",
        ) from None
    if cells.bounds and max(axis.stop for axis in cells.bounds[:2]) > 8:
        rows = cells.coordinates()
        leaf = rows[(rows[:, :2] >= 8).any(axis=1).argmax(), 2]
        raise source.line_error(int(lines[leaf]), "a leaf is larger than 8x8 cells.")
    words = np.zeros((len(lines), 8, 1), np.uint64)
    cells.packed((range(8), range(8), range(len(lines))), words)
    return words[..., 0]


def _check_links(nodes: _Nodes) -> None:
    levels = nodes.levels
    links = np.where(levels[:, None] > 1, nodes.children, 0)
    nodes.check(
        (links >= np.maximum(1, np.arange(len(levels)))[:, None]).any(axis=1),
        "a forward reference: this node names one that is not defined before it.",
    )
    nodes.check(
        ((links > 0) & (levels[links] != levels[:, None] - 1)).any(axis=1),
        "the children of a node must be one level below it.",
    )
    # Old versions of Golly wrote the root twice.
    is_root = (nodes.children == nodes.children[-1]).all(axis=1) & (levels == levels[-1])
    is_root &= (nodes.drawn == nodes.drawn[-1]).all(axis=1)
    if ((levels >= levels[-1]) & ~is_root).any():
        raise nodes.source.line_error(
            int(nodes.lines[-1]),
            "the file is cut off: its last node is not the root of the others.",
        )


def _cut_notice(nodes: _Nodes) -> tuple[str, ...]:
    """The format has no end mark, and a file cut just after a whole branch is that branch."""
    is_child = np.zeros(len(nodes.levels), np.bool_)
    is_child[nodes.children[nodes.levels > 1]] = True
    if not nodes.source.text.rstrip(" \t").endswith("\n"):
        sign = "its last line has no line end"
    elif (~is_child & (nodes.levels < nodes.levels[-1]))[1:].any():
        sign = "some nodes are not under the last one"
    elif nodes.drawn[-1].any():
        sign = "it ends with a leaf"
    else:
        return ()
    return (f"{nodes.source.origin} may be cut off: {sign}.",)


def _tree(nodes: _Nodes, rule: golly.RuleString) -> Quadtree:
    top = int(nodes.levels[-1])
    order = np.argsort(nodes.levels, kind="stable")
    by_level = np.split(order, nodes.levels[order].searchsorted(np.arange(1, top + 1)))
    rows = np.zeros(len(order), np.uint32)  # where each node is in the table of its level
    bits = np.zeros((1, 1), np.uint32)
    tables = []
    for level, members in enumerate(by_level[1:], 1):
        members = np.concatenate([[0], members])
        rows[members] = np.arange(len(members))
        if level > LEAF_LEVEL:
            tables.append(rows[nodes.children[members]])
            continue
        bits = _side_by_side(
            _live(nodes, members, rule) if level == 1 else bits[rows[nodes.children[members]]]
        )
        if level == _DRAWN_LEVEL:
            bits |= nodes.drawn[members]
    leaves = np.zeros((len(bits), 2**LEAF_LEVEL), np.uint32)
    leaves[:, : bits.shape[1]] = bits
    return Quadtree.tidied([leaves, *tables], int(rows[-1]), _root_corner(top))


def _live(nodes: _Nodes, members: Indices, rule: golly.RuleString) -> Table:
    """The cells of level-1 nodes, as squares of side 1."""
    states = nodes.children[members]
    if (faulty := states > (5 if rule.history else 1)).any():
        node, quarter = divmod(int(faulty.argmax()), 4)
        fault = rule.state_fault(int(states[node, quarter]))
        raise nodes.source.line_error(int(nodes.lines[members[node]]), fault)
    return (states & 1).astype(np.uint32)[..., None]


def _side_by_side(quarters: Table) -> Table:
    """Squares as `[node, y]`, from their quarters as `[node, quarter, y]`."""
    side = quarters.shape[-1]
    halves: Table = quarters[:, ::2] | quarters[:, 1::2] << side
    return halves.reshape(-1, 2 * side)


def _quartered(squares: Table) -> tuple[Table, Indices]:
    """The distinct quarters of squares, the empty one first, and which four make each square."""
    side = squares.shape[1] // 2
    halves = squares.reshape(-1, 2, 1, side)
    quarters = np.concatenate([halves & (2**side - 1), halves >> side], axis=2).reshape(-1, side)
    distinct, which = np.unique(quarters.view(f"V{4 * side}").reshape(-1), return_inverse=True)
    return distinct.view(np.uint32).reshape(-1, side), which.reshape(-1, 4)


def _level_around(cells: Cells) -> int:
    """The level of the smallest root that holds the cells."""
    if cells.bounds is None:
        return LEAF_LEVEL
    x, y = cells.bounds
    reach = max(-x.start, x.stop, 1 - y.start, y.stop - 1)
    return max(LEAF_LEVEL, 1 + (reach - 1).bit_length())


def _spell(tree: Quadtree) -> Iterator[bytes]:
    sixteens, fifth = _quartered(tree.tables[0])
    eights, fourth = _quartered(sixteens)
    for start in range(1, len(eights), _LINES_A_BATCH):
        yield _spell_leaves(eights[start : start + _LINES_A_BATCH])
    before, count = 0, len(eights) - 1  # nodes written before the level below, and in it
    tables: list[Table | Indices] = [fourth, fifth, *tree.tables[1:]]
    for level, table in enumerate(tables, _DRAWN_LEVEL + 1):
        for start in range(1, len(table), _LINES_A_BATCH):
            children = table[start : start + _LINES_A_BATCH].astype(np.int64)
            numbers = np.where(children > 0, children + before, 0)
            yield spelled_rows(np.insert(numbers, 0, level, axis=1), " ")
        before, count = before + count, len(table) - 1


def _spell_leaves(leaves: Table) -> bytes:
    """Dead cells at the end of a row, and empty rows at the end of a leaf, are left out."""
    rest = leaves.astype(np.uint8)[..., None] >> np.arange(8, dtype=np.uint8)
    characters = np.zeros((len(leaves), 8, 10), np.uint8)
    characters[..., :8] = np.where(rest & 1, ord("*"), ord(".")) * (rest > 0)
    characters[..., 8] = ord("$") * (np.cumsum(leaves[:, ::-1], axis=1)[:, ::-1] > 0)
    characters[:, -1, 9] = ord("\n")
    return joined(characters)
