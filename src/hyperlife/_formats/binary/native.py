"""Our own format, which holds any universe without expanding it.

A file is an uncompressed zip archive. Its first member, `hyperlife.json`, has the version, the
settings and the name of the cells' form; the others are that form's arrays, as `.npy`. Numbers
that may be long are strings of hexadecimal digits. The names of the forms and of their arrays are
part of the format.
"""

import io
import json
import struct
import zipfile
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.lib.format import write_array
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import printable
from ..._cells import Bitmap, CellList, Cells, Placed, from_listed, from_planes, place
from ..._cells.algebra import is_listed
from ..._cells.base import translated
from ..._cells.blocks import BYTES, LeafLayout
from ..._cells.placed import unplaced
from ..._cells.symmetric import DiagramCells, OrbitPlanes
from ..._cells.tables import Tables
from ..._cells.tree import MAX_TREE_DIMENSIONS, CellTree
from ..._document import Document
from ..._space import Cell, corner, dimension_count, lengths, opposite
from .. import settings
from ..registry import NATIVE_MEMBER
from ..settings import field
from .npy import array_in

VERSION = 3
_DAMAGE = (
    *(zipfile.BadZipFile, NotImplementedError, RuntimeError, EOFError, struct.error),
    *(ValueError, TypeError, LookupError, OverflowError),
)

NamedArrays = dict[str, NDArray[Any]]

_SYMMETRIC: dict[str, type[DiagramCells | OrbitPlanes]] = {
    "diagram": DiagramCells,
    "orbits": OrbitPlanes,
}
_NAMES = ("list", "bitmap", "quadtree", "state-tree", "tree", "planes", *_SYMMETRIC)
_STATE_LEAVES = LeafLayout(2, 3, BYTES)
_MAX_TABLES = 2**14
_MOST_LISTED_FROM_A_TREE = 2**20  # every version reads a list, but only the third a "tree"


class _LaterVersionError(Exception):
    pass


def read(data: bytes, origin: str) -> Document:
    document, start = read_checkpoint(data, origin)
    return replace(document, left_out=("its place in a run",)) if start else document


def read_checkpoint(data: bytes, origin: str) -> tuple[Document, str | None]:
    """The document, and the fingerprint of the start of its run if it is a checkpoint."""
    Memory().require(2 * len(data), f"Reading {origin}")
    try:
        return _read_archive(data)
    except _LaterVersionError:
        raise BadValueError(f"{origin} was saved by a later version. Upgrade hyperlife.") from None
    except _DAMAGE as error:
        cause = f" {printable(str(error))}" if isinstance(error, BadValueError) else ""
        raise BadValueError(
            f"{origin} is a hyperlife file that is cut short or damaged.{cause}"
        ) from None


def write(document: Document, stream: BinaryIO, start: str | None = None) -> None:
    """`start`, the fingerprint of the start of a run, makes the file a checkpoint."""
    form, offset, arrays = pack(document.cells)
    has_tree = form == "tree" or any(".tree." in name for name in arrays)
    stated = {
        "version": 3 if has_tree else 1 if settings.fit_version_1(document) else 2,
        **settings.of(document, hex),
        "form": form,
        "offset": [hex(shift) for shift in offset],
        "start": start,
    }
    # With no `seek`, a file, a pipe and gzip all get the same bytes.
    one_way = SimpleNamespace(write=stream.write, flush=stream.flush)
    with zipfile.ZipFile(cast(BinaryIO, one_way), "w") as archive:
        archive.writestr(zipfile.ZipInfo(NATIVE_MEMBER), json.dumps(stated))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                write_array(member, array, allow_pickle=False)


def _read_archive(data: bytes) -> tuple[Document, str | None]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        # Compressed or overlapping members could be far larger than the file.
        total = sum(max(member.file_size, member.compress_size) for member in members)
        if total > len(data) or members[0].compress_type:
            raise zipfile.BadZipFile
        stated = json.loads(archive.read(members[0]))
        if field(stated, "version", int) > VERSION:
            raise _LaterVersionError
        if stated["version"] < 1 or any(member.compress_type for member in members):
            raise zipfile.BadZipFile
        arrays = {
            member.filename.removesuffix(".npy"): array_in(archive.read(member), "An array")
            for member in members[1:]
        }
    if stated.get("form") not in _NAMES:
        raise _LaterVersionError
    cells = _unpacked(stated["form"], arrays)
    offset = tuple(map(_hexadecimal, field(stated, "offset", list)))
    if dimension_count(len(offset)) < cells.dimensions:
        raise zipfile.BadZipFile
    document = settings.document(place(cells, offset), stated, _hexadecimal)
    return document, field(stated, "start", str | None)


def _hexadecimal(number: str | bytes) -> int:
    return int(number, 16)


def pack(cells: Cells) -> tuple[str, Cell, NamedArrays]:
    """The name of a form, where its origin lies, and its arrays."""
    if cells.top_state == 1:
        cells = cells.occupied
    if isinstance(cells, Placed) and (cells.top_state == 1 or _is_state_tree(cells)):
        form, inner, arrays = pack(cells.base)
        inner += (0,) * (cells.dimensions - len(inner))
        return form, tuple(a + b for a, b in zip(inner, cells.offset, strict=True)), arrays
    if isinstance(cells, Bitmap):
        return "bitmap", corner(cells.box), {"words": cells.words}
    if isinstance(cells, CellTree) and len(cells.tables) <= _MAX_TABLES and _is_kept_as_tree(cells):
        return _packed_tree(cells)
    if cells.top_state > 1 and not all(map(is_listed, cells.bit_planes)):
        return "planes", (0,) * cells.dimensions, _packed_planes(cells)
    for form, kind in _SYMMETRIC.items():
        if isinstance(cells, kind):
            return form, (0,) * cells.dimensions, cells.to_arrays()
    return pack_listed(cells)


def pack_listed(cells: Cells) -> tuple[str, Cell, NamedArrays]:
    """The same as a list, which depends only on the cells and their states."""
    bounds = cells.bounds or (range(1),) * cells.dimensions
    rows = translated(cells.coordinates(), opposite(corner(bounds)))
    arrays = {"cells": _compact(rows, max(lengths(bounds)) - 1)}
    if cells.top_state > 1:
        arrays["states"] = cells.listed_states()
    return "list", corner(bounds), arrays


def _unpacked(form: str, arrays: NamedArrays) -> Cells:
    if form == "list":
        return _listed(arrays["cells"], arrays.get("states"))
    if form == "bitmap":
        return _bitmap(arrays["words"])
    if form in ("quadtree", "state-tree", "tree"):
        return _tree(form, arrays)
    if form == "planes":
        return _planes(arrays)
    return _SYMMETRIC[form].from_arrays(arrays)


def _is_state_tree(cells: Cells) -> bool:
    tree = unplaced(cells)
    return isinstance(tree, CellTree) and cells.dimensions == 2 and tree.layout.planes == BYTES


def _is_kept_as_tree(tree: CellTree) -> bool:
    if tree.top_state > 1:
        return _is_state_tree(tree)
    return tree.dimensions == 2 or tree.population > _MOST_LISTED_FROM_A_TREE


def _packed_tree(tree: CellTree) -> tuple[str, Cell, NamedArrays]:
    if tree.top_state > 1:
        form, (leaves, *nodes) = "state-tree", tree.recut(_STATE_LEAVES).tables
    else:
        form = "quadtree" if tree.dimensions == 2 else "tree"
        leaves, nodes = tree.layout.rows(tree.tables[0]), tree.tables[1:]
    arrays = {
        "leaves": leaves,
        "nodes": np.concatenate([np.empty((0, 2**tree.dimensions), np.uint32), *nodes]),
        "counts": np.array(list(map(len, nodes)), np.uint32),
    }
    return form, tree.origin, arrays


def _packed_planes(cells: Cells) -> NamedArrays:
    """Each bit's arrays are named `bit.form.name`. Its offset is hexadecimal text, as bytes."""
    packed: NamedArrays = {}
    for bit, plane in enumerate(cells.bit_planes):
        form, offset, arrays = pack(plane) if plane.population else pack_listed(plane)
        arrays = {**arrays, "offset": np.frombuffer(" ".join(map(hex, offset)).encode(), np.uint8)}
        packed |= {f"{bit}.{form}.{name}": array for name, array in arrays.items()}
    return packed


def _planes(packed: NamedArrays) -> Cells:
    by_plane: dict[tuple[int, str], NamedArrays] = {}
    for member, array in packed.items():
        bit, form, name = member.split(".")
        by_plane.setdefault((int(bit), form), {})[name] = array
    planes = []
    for (_, form), arrays in sorted(by_plane.items()):
        offset = tuple(map(_hexadecimal, arrays.pop("offset").tobytes().split()))
        cells = _unpacked(form, arrays)
        if cells.top_state > 1 or dimension_count(len(offset)) < cells.dimensions:
            raise BadValueError("A plane of its states does not fit.")
        planes.append(place(cells, offset))
    are_alike = len({plane.dimensions for plane in planes}) == 1
    if not are_alike or [bit for bit, _ in sorted(by_plane)] != list(range(min(8, len(planes)))):
        raise BadValueError("The planes of its states do not fit each other.")
    return from_planes(planes)


def _compact(rows: NDArray[Any], largest: int) -> NDArray[Any]:
    """Unsigned integers `[cell, axis]`, or past 64 bits `[cell, axis, byte]`, low byte first."""
    if largest < 2**64:
        return rows.astype(np.min_scalar_type(largest))
    width = (largest.bit_length() + 7) // 8
    data = b"".join(int(value).to_bytes(width, "little") for value in rows.flat)
    return np.frombuffer(data, np.uint8).reshape(*rows.shape, width)


def _listed(rows: NDArray[Any], states: NDArray[Any] | None) -> Cells:
    is_wide = rows.ndim == 3 and rows.itemsize == 1 and rows.shape[2] > 8
    if rows.dtype.kind != "u" or not (rows.ndim == 2 or is_wide):
        raise BadValueError("Its list of cells is not an array of unsigned integers.")
    dimension_count(rows.shape[1])
    Memory().require(3 * rows.nbytes + 24 * rows.shape[0] * rows.shape[1], "Reading the cells")
    if is_wide:
        values = [int.from_bytes(value, "little") for cell in rows for value in map(bytes, cell)]
        rows = np.array(values, object).reshape(rows.shape[:2])
    if states is None:
        return CellList.of(rows)
    if states.dtype != np.uint8 or states.shape != (len(rows),):
        raise BadValueError("Its states are not one byte for each cell.")
    return from_listed(rows, states)


def _bitmap(words: NDArray[Any]) -> Cells:
    if words.dtype.str[1:] != "u8" or not words.ndim:
        raise BadValueError("Its bitmap is not an array of 64-bit words.")
    if not words.size:
        return CellList.empty(words.ndim)
    return Bitmap(np.require(words, np.uint64, ["C", "A"]), (0,) * words.ndim)


def _tree(form: str, arrays: NamedArrays) -> CellTree:
    """`nodes` is the tables above the leaves, end to end, and `counts` is their lengths."""
    leaves, nodes, counts = arrays["leaves"], arrays["nodes"], arrays["counts"]
    layout = LeafLayout.plain(
        min(max(1, leaves.ndim), MAX_TREE_DIMENSIONS) if form == "tree" else 2
    )
    sample = layout.rows(np.zeros((1, layout.size), np.uint8))
    if form == "state-tree":
        layout, sample = _STATE_LEAVES, np.zeros((1, _STATE_LEAVES.size), np.uint8)
    kinds = (
        (leaves, sample.dtype.str[1:], sample.shape[1:]),
        (nodes, "u4", (2**layout.dimensions,)),
        (counts, "u4", ()),
    )
    if any(a.dtype.str[1:] != kind or not a.ndim or a.shape[1:] != rest for a, kind, rest in kinds):
        raise BadValueError("Its tree is not made of tables of the right shapes and types.")
    if (
        len(counts) >= _MAX_TABLES
        or counts.sum() != len(nodes)
        or not (len(leaves) and all(counts))
    ):
        raise BadValueError("The levels of its tree do not add up.")
    leaves = layout.of_rows(leaves.astype(sample.dtype))
    tables: Tables = [leaves, *np.split(nodes.astype(np.uint32), counts.cumsum())[:-1]]
    if any(table.max() >= len(below) for below, table in pairwise(tables)):
        raise BadValueError("A node of its tree names a child that is not there.")
    return CellTree(tables, (0,) * layout.dimensions, layout).tidied()
