"""Golly's macrocell: a quadtree, one node a line and children first. It is never expanded.

A line is an 8x8 leaf in `.`, `*` and `$`, or `level nw ne sw se`. Nodes count from 1, and 0 is
empty. At level 1 the four numbers are the states of cells. The last node is the root, and the
top-left cell of its south-east quarter is (0, 1).
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._cells import CellList, Cells, from_planes
from ..._cells.blocks import BYTES, LeafLayout, Leaves
from ..._cells.tables import Tables, pruned
from ..._cells.tree import CellTree
from ..._document import Document, Doubt, rule_of
from ..._rules import Rule, UnknownRuleError, is_table, transition_of
from ..._space import Cell
from ..._text.lines import Source
from ..._text.sheets import Layout, integer_rows
from ..spelling import encoded, joined, remarks, spelled_rows
from ..writing import cannot_hold
from . import (
    Header,
    after_signature,
    background_at,
    check_for_golly,
    run_lengths,
    spell_rule,
    stored_cells,
)
from .run_lengths import Alphabet

_STRAY = "is not part of a leaf: '.', '*' or '$'."
_LEAF_ALPHABET = Alphabet(".", "*", "$\n", _STRAY, ignored=" \t", counts=False)
_BYTES_A_LINE = 400

_MAX_LEVEL = 4096
_DRAWN_LEVEL = 3
_DRAWN_LEAVES = LeafLayout(2, _DRAWN_LEVEL, 1)
_LOWEST_ROOT = LeafLayout.plain(2).level
_LINES_A_BATCH = 2**15


@dataclass(frozen=True)
class _NodeLines:
    """Indexed by node number, with the empty node at 0."""

    source: Source
    lines: NDArray[np.int64]
    levels: NDArray[np.int64]
    children: NDArray[np.int64]  # [node, quarter]
    drawn: NDArray[np.uint8]  # [node, y]: the rows of a leaf, with x as the bit

    def check(self, faulty: NDArray[np.bool_] | np.bool_, message: str) -> None:
        if faulty.any():
            raise self.source.line_error(int(self.lines[faulty.argmax()]), message)


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    start = after_signature(text, r"\[M[12]\]")
    if start is None:
        raise source.error(0, "a macrocell file starts with '[M2]'.")
    if (timeline := text.find("\n#FRAMES")) >= 0:
        raise source.error(timeline + 1, "this is a timeline. Save one of its frames from Golly.")
    header = Header(source)
    header.read_remarks(start)
    Memory().require(_BYTES_A_LINE * text.count("\n") + 4 * len(text), f"Reading {origin}")
    nodes = _read_nodes(source, start)
    if len(nodes.levels) == 1:
        return header.document(CellList.empty(2))
    _check_links(nodes)
    return replace(header.document(_tree(nodes)), doubt=_doubt_of_cut(nodes))


def _read_nodes(source: Source, start: int) -> _NodeLines:
    """Leaves and other nodes are read apart, each from a copy with the other's lines left blank."""
    lines = [""] * source.text.count("\n", 0, start)
    lines += map(str.strip, source.text[start:].split("\n"))
    drawings = [line if line.startswith((".", "*", "$")) else "" for line in lines]
    numbers = ["" if line.startswith((".", "*", "$", "#")) else line for line in lines]
    used = np.array([0, *(at for at, line in enumerate(lines) if line and line[0] != "#")])
    drawn = _read_leaves(Source("\n".join(drawings), source.origin), len(lines))[used]
    found = integer_rows(Source("\n".join(numbers), source.origin), 0, Layout(5, [0, 1, 2, 3, 4]))
    inner = np.flatnonzero(~np.array(list(map(bool, drawings)))[used])[1:]
    if len(found) != len(inner):
        raise BadValueError(f"{source.origin} has a line that is neither a leaf nor a node.")
    rows = np.zeros((len(used), 5), np.int64)
    rows[1:, 0] = _DRAWN_LEVEL
    rows[inner] = found.clip(-1, 2**60)
    nodes = _NodeLines(source, used, rows[:, 0].copy(), rows[:, 1:].copy(), drawn)
    nodes.check(nodes.levels > _MAX_LEVEL, f"the tree is past the limit of {_MAX_LEVEL:,} levels.")
    nodes.check(
        (rows < 0).any(axis=1) | ((nodes.levels == 0) & (used > 0)),
        "a node is a level of 1 or more, then four numbers that are not negative.",
    )
    return nodes


def _read_leaves(drawings: Source, lines: int) -> NDArray[np.uint8]:
    """Leaves are run-length text with no counts, in which a line end starts the next plane."""
    cells, _ = run_lengths.parse(drawings, 0, len(drawings.text), _LEAF_ALPHABET)
    if cells.bounds and max(axis.stop for axis in cells.bounds[:2]) > 8:
        rows = cells.coordinates()
        line = rows[(rows[:, :2] >= 8).any(axis=1).argmax(), 2]
        raise drawings.line_error(int(line), "a leaf is larger than 8x8 cells.")
    words = np.zeros((lines, 8, 1), np.uint64)
    cells.packed((range(8), range(8), range(lines)), words)
    return words[..., 0].astype(np.uint8)


def _check_links(nodes: _NodeLines) -> None:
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


def _doubt_of_cut(nodes: _NodeLines) -> Doubt | None:
    """The format has no end mark, and a file cut just after a whole branch is that branch."""
    is_child = np.zeros(len(nodes.levels), np.bool_)
    is_child[nodes.children[nodes.levels > 1]] = True
    if (~is_child & (nodes.levels < nodes.levels[-1]))[1:].any():
        sign = "some nodes are not under the last one"
    elif nodes.drawn[-1].any():
        sign = "it ends with a leaf"
    else:
        return None
    return Doubt(
        f"{nodes.source.origin} may be cut off: {sign}. If it is whole, use --from macrocell."
    )


def _tree(nodes: _NodeLines) -> Cells:
    top = int(nodes.levels[-1])
    top_state = nodes.children[nodes.levels == 1].max(initial=0)
    if top_state > 255:
        is_past = (nodes.levels == 1) & (nodes.children > 255).any(axis=1)
        nodes.check(is_past, "a state is past the last one, which is 255.")
    order = np.argsort(nodes.levels, kind="stable")
    by_level = np.split(order, nodes.levels[order].searchsorted(np.arange(1, top + 1)))
    rows = np.zeros(len(order), np.uint32)  # where each node is in the table of its level
    layout = LeafLayout(2, 0, BYTES)
    tables: Tables = [np.arange(256, dtype=np.uint8)[:, None]]
    for level, members in enumerate(by_level[1:], 1):
        members = np.concatenate([[0], members])
        rows[members] = np.arange(len(members))
        children = nodes.children[members] if level == 1 else rows[nodes.children[members]]
        if level > _DRAWN_LEVEL:
            tables.append(children)
            continue
        layout = layout.at(level)
        tables = [layout.joined(tables[0][children])]
        if level == _DRAWN_LEVEL:
            tables[0] |= _DRAWN_LEAVES.converted(nodes.drawn[members], BYTES)
    tree = CellTree(pruned(tables), _root_corner(top), layout)
    tree = tree.recut(layout.at(_DRAWN_LEVEL) if top_state > 1 else LeafLayout.plain(2))
    return tree.tidied()


def check(document: Document) -> None:
    check_for_golly(document)
    # Golly reads a tree only into its hashing algorithms.
    rule = rule_of(document)
    if spell_rule(document).startswith("R") and not is_table(rule):
        raise cannot_hold("a Larger than Life rule", document)
    with suppress(UnknownRuleError):
        if is_table(rule) and Rule(str(rule)) != rule:
            raise cannot_hold("a rule file that has a built-in rule's name", document)
    if transition_of(rule).has_b0 and not background_at(rule, 0):
        raise cannot_hold("a rule with B0 whose background blinks", document)


def write(document: Document, stream: BinaryIO) -> None:
    cells, rule = stored_cells(document), rule_of(document)
    level = _level_around(cells)
    if level > _MAX_LEVEL:
        raise cannot_hold(f"a depth past {_MAX_LEVEL:,}", document, large=True)
    lines = ["[M2] (hyperlife)"]
    lines += [f"#R {spell_rule(document)}"] if document.rule or cells.top_state == 1 else []
    lines += [f"#G {document.generation}"] if document.generation else []
    stream.write(encoded(lines + remarks(document, "#N ", "#C ")))
    if not cells.population:
        return
    planes = [CellTree.of(plane).reframed(_root_corner(level), level) for plane in cells.bit_planes]
    # The rule's algorithm in Golly takes one kind of leaf, whatever states there are.
    has_states = rule.states > 2 or is_table(rule) or len(planes) > 1
    tree = CellTree.of(
        from_planes(planes), LeafLayout(2, 1, BYTES) if has_states else _DRAWN_LEAVES
    )
    tables = tree.tidied().tables
    if has_states:  # the four states of a leaf are spelled as a node's children are
        stream.writelines(_spell_nodes(tables, 1, 0))
        return
    for start in range(1, len(tables[0]), _LINES_A_BATCH):
        stream.write(_spell_leaves(tables[0][start : start + _LINES_A_BATCH]))
    stream.writelines(_spell_nodes(tables[1:], _DRAWN_LEVEL + 1, len(tables[0]) - 1))


def _root_corner(level: int) -> Cell:
    return -(2 ** (level - 1)), 1 - 2 ** (level - 1)


def _level_around(cells: Cells) -> int:
    """The level of the smallest root that holds the cells."""
    if cells.bounds is None:
        return _LOWEST_ROOT
    x, y = cells.bounds
    reach = max(-x.start, x.stop, 1 - y.start, y.stop - 1)
    return max(_LOWEST_ROOT, 1 + (reach - 1).bit_length())


def _spell_nodes(tables: Sequence[NDArray[Any]], lowest: int, count: int) -> Iterator[bytes]:
    """`count` nodes are written already, and the first table's entries number them."""
    before = 0  # nodes written before the level below
    for level, table in enumerate(tables, lowest):
        for start in range(1, len(table), _LINES_A_BATCH):
            children = table[start : start + _LINES_A_BATCH].astype(np.int64)
            numbers = np.where(children > 0, children + before, 0)
            yield spelled_rows(np.insert(numbers, 0, level, axis=1), " ")
        before, count = before + count, len(table) - 1


def _spell_leaves(leaves: Leaves) -> bytes:
    """Dead cells at the end of a row, and empty rows at the end of a leaf, are left out."""
    rest = leaves[..., None] >> np.arange(8, dtype=np.uint8)
    characters = np.zeros((len(leaves), 8, 10), np.uint8)
    characters[..., :8] = np.where(rest & 1, ord("*"), ord(".")) * (rest > 0)
    characters[..., 8] = ord("$") * (np.cumsum(leaves[:, ::-1], axis=1)[:, ::-1] > 0)
    characters[:, -1, 9] = ord("\n")
    return joined(characters)
