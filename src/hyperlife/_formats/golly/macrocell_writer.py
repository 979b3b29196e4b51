"""Cells as macrocell, level by level. `macrocell` describes the format."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..._cells import Cells
from ..._cells.quadtree import LEAF_LEVEL, Quadtree
from ..._cells.state_tree import StateTree
from ..._cells.tables import Table, distinct_rows
from ..._document import Document
from ..._rules import Rule, UnknownRuleError, transition_of
from ..._space import Cell
from ..comments import encoded, remarks
from ..holding import cannot_hold, is_table, rule_of
from ..numbers import joined, spelled_rows
from . import rule_string

MAX_LEVEL = 4096
DRAWN_LEVEL = 3
_LINES_A_BATCH = 2**15


def check_settings(document: Document) -> None:
    rule_string.check_settings("macrocell", document)
    # Golly reads a tree only into its hashing algorithms.
    rule = rule_of(document)
    if rule_string.spell(document).startswith("R") and not is_table(rule):
        raise cannot_hold("macrocell", "a Larger than Life rule", document)
    with suppress(UnknownRuleError):
        if is_table(rule) and Rule(str(rule)) != rule:
            raise cannot_hold("macrocell", "a rule file that has a built-in rule's name", document)
    if transition_of(rule).has_b0 and not rule_string.background_at(rule, 0):
        raise cannot_hold("macrocell", "a rule with B0 whose background blinks", document)


def write(document: Document, stream: BinaryIO) -> None:
    cells, rule = rule_string.stored("macrocell", document), rule_of(document)
    level = _level_around(cells)
    if level > MAX_LEVEL:
        raise cannot_hold("macrocell", f"a depth past {MAX_LEVEL:,}", document, large=True)
    lines = ["[M2] (hyperlife)"]
    lines += [f"#R {rule_string.spell(document)}"] if document.rule or cells.top_state == 1 else []
    lines += [f"#G {document.generation}"] if document.generation else []
    stream.write(encoded(lines + remarks(document, "#N ", "#C ")))
    if not cells.population:
        return
    planes = [Quadtree.of(plane).reframed(root_corner(level), level) for plane in cells.bit_planes]
    # The rule's algorithm in Golly takes one kind of leaf, whatever states there are.
    has_states = rule.states > 2 or is_table(rule) or len(planes) > 1
    for part in _spell_states(StateTree.of_planes(planes)) if has_states else _spell(planes[0]):
        stream.write(part)


def root_corner(level: int) -> Cell:
    return -(2 ** (level - 1)), 1 - 2 ** (level - 1)


def _quartered(squares: Table) -> tuple[Table, NDArray[Any]]:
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
    yield from _spell_nodes([fourth, fifth, *tree.tables[1:]], DRAWN_LEVEL + 1, len(eights) - 1)


def _spell_states(tree: StateTree) -> Iterator[bytes]:
    squares, tables = tree.tables[0], tree.tables[1:]
    for side in (4, 2):
        quarters = squares.reshape(-1, 2, side, 2, side).swapaxes(2, 3).reshape(-1, side * side)
        squares, children = distinct_rows(quarters, np.uint8)
        tables = [children.reshape(-1, 4), *tables]
    return _spell_nodes([squares, *tables], 1, 0)


def _spell_nodes(tables: Sequence[NDArray[Any]], lowest: int, count: int) -> Iterator[bytes]:
    """`count` nodes are written already, and the first table's entries number them."""
    before = 0  # nodes written before the level below
    for level, table in enumerate(tables, lowest):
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
