"""Each form of cells as plain arrays, for our own format. The names are part of that format."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._cells import Bitmap, CellList, Cells, Placed
from ..._cells.base import translated
from ..._cells.quadtree import LEAF_SIDE, Quadtree
from ..._cells.symmetric import DiagramCells, OrbitPlanes
from ..._space import Cell, corner, dimension_count, lengths

Arrays = dict[str, NDArray[Any]]

_SYMMETRIC: dict[str, type[DiagramCells | OrbitPlanes]] = {
    "diagram": DiagramCells,
    "orbits": OrbitPlanes,
}
NAMES = ("list", "bitmap", "quadtree", *_SYMMETRIC)
_MAX_TABLES = 2**14


def pack(cells: Cells) -> tuple[str, Cell, Arrays]:
    """The name of a form, where its origin lies, and its arrays."""
    if isinstance(cells, Placed):
        form, inner, arrays = pack(cells.base)
        inner += (0,) * (cells.dimensions - len(inner))
        return form, tuple(a + b for a, b in zip(inner, cells.offset, strict=True)), arrays
    if isinstance(cells, Bitmap):
        return "bitmap", corner(cells.box), {"words": cells.words}
    if isinstance(cells, Quadtree) and len(cells.tables) <= _MAX_TABLES:
        leaves, *inner_tables = cells.tables
        arrays = {
            "leaves": leaves,
            "nodes": np.concatenate([np.empty((0, 4), np.uint32), *inner_tables]),
            "counts": np.array([len(table) for table in inner_tables], np.uint32),
        }
        return "quadtree", cells.origin, arrays
    for form, kind in _SYMMETRIC.items():
        if isinstance(cells, kind):
            return form, (0,) * cells.dimensions, cells.to_arrays()
    return pack_listed(cells)


def pack_listed(cells: Cells) -> tuple[str, Cell, Arrays]:
    """The same as a list, which depends only on which cells live."""
    bounds = cells.bounds or (range(1),) * cells.dimensions
    rows = translated(cells.coordinates(), tuple(-start for start in corner(bounds)))
    return "list", corner(bounds), {"cells": _compact(rows, max(lengths(bounds)) - 1)}


def unpack(form: str, arrays: Arrays) -> Cells:
    if form == "list":
        return _listed(arrays["cells"])
    if form == "bitmap":
        return _bitmap(arrays["words"])
    if form == "quadtree":
        return _quadtree(arrays["leaves"], arrays["nodes"], arrays["counts"])
    return _SYMMETRIC[form].from_arrays(arrays)


def _compact(rows: NDArray[Any], largest: int) -> NDArray[Any]:
    """Unsigned integers `[cell, axis]`, or past 64 bits `[cell, axis, byte]`, low byte first."""
    if largest < 2**64:
        return rows.astype(np.min_scalar_type(largest))
    width = (largest.bit_length() + 7) // 8
    data = b"".join(int(value).to_bytes(width, "little") for value in rows.flat)
    return np.frombuffer(data, np.uint8).reshape(*rows.shape, width)


def _listed(rows: NDArray[Any]) -> CellList:
    is_wide = rows.ndim == 3 and rows.itemsize == 1 and rows.shape[2] > 8
    if rows.dtype.kind != "u" or not (rows.ndim == 2 or is_wide):
        raise BadValueError("Its list of cells is not an array of unsigned integers.")
    dimension_count(rows.shape[1])
    Memory().require(3 * rows.nbytes + 24 * rows.shape[0] * rows.shape[1], "Reading the cells")
    if is_wide:
        values = [int.from_bytes(value, "little") for cell in rows for value in map(bytes, cell)]
        rows = np.array(values, object).reshape(rows.shape[:2])
    return CellList.of(rows)


def _bitmap(words: NDArray[Any]) -> Cells:
    if words.dtype.str[1:] != "u8" or not words.ndim:
        raise BadValueError("Its bitmap is not an array of 64-bit words.")
    if not words.size:
        return CellList.empty(words.ndim)
    return Bitmap(np.require(words, np.uint64, ["C", "A"]), (0,) * words.ndim)


def _quadtree(leaves: NDArray[Any], nodes: NDArray[Any], counts: NDArray[Any]) -> Quadtree:
    """`nodes` is the tables above the leaves, end to end, and `counts` is their lengths."""
    shapes = ((leaves, (LEAF_SIDE,)), (nodes, (4,)), (counts, ()))
    if any(a.dtype.str[1:] != "u4" or not a.ndim or a.shape[1:] != rest for a, rest in shapes):
        raise BadValueError("Its tree is not made of tables of 32-bit numbers.")
    if (
        len(counts) >= _MAX_TABLES
        or counts.sum() != len(nodes)
        or not (len(leaves) and all(counts))
    ):
        raise BadValueError("The levels of its tree do not add up.")
    tables = [leaves.astype(np.uint32), *np.split(nodes.astype(np.uint32), counts.cumsum())[:-1]]
    if any(table.max() >= len(below) for below, table in pairwise(tables)):
        raise BadValueError("A node of its tree names a child that is not there.")
    return Quadtree.tidied(tables, len(tables[-1]) - 1, (0, 0))
