"""Cells as macrocell, level by level. `macrocell` describes the format."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..._cells import Cells, from_planes
from ..._cells.leaves import Leaves
from ..._cells.tables import tidy
from ..._cells.tree import BYTES, CellTree, LeafLayout
from ..._document import Document
from ..._rules import Rule, UnknownRuleError, transition_of
from ..._space import Cell
from ..comments import encoded, remarks
from ..holding import cannot_hold, is_table, rule_of
from ..numbers import joined, spelled_rows
from . import rule_string

MAX_LEVEL = 4096
DRAWN_LEVEL = 3
DRAWN_LEAVES = LeafLayout(2, DRAWN_LEVEL, 1)
_LOWEST_ROOT = LeafLayout.plain(2).level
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
    planes = [CellTree.of(plane).reframed(root_corner(level), level) for plane in cells.bit_planes]
    # The rule's algorithm in Golly takes one kind of leaf, whatever states there are.
    has_states = rule.states > 2 or is_table(rule) or len(planes) > 1
    tree = CellTree.of(from_planes(planes), LeafLayout(2, 1, BYTES) if has_states else DRAWN_LEAVES)
    tables = tidy(tree.tables, len(tree.tables[-1]) - 1)
    if has_states:  # the four states of a leaf are spelled as a node's children are
        stream.writelines(_spell_nodes(tables, 1, 0))
        return
    for start in range(1, len(tables[0]), _LINES_A_BATCH):
        stream.write(_spell_leaves(tables[0][start : start + _LINES_A_BATCH]))
    stream.writelines(_spell_nodes(tables[1:], DRAWN_LEVEL + 1, len(tables[0]) - 1))


def root_corner(level: int) -> Cell:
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
