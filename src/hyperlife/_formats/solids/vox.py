"""MagicaVoxel's format. A voxel's colour index is its cell's state."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..._document import Document
from . import check_one_slice, palette, voxels_of

_VERSION = 150
_MODEL_SIDE = 256  # a coordinate is one byte


def check(document: Document) -> None:
    check_one_slice(document)


def write(document: Document, stream: BinaryIO) -> None:
    """One model if the frame fits in one, and otherwise a scene of equal models."""
    rows, states, size = voxels_of(document)
    sides = np.minimum(size, _MODEL_SIDE)
    across = np.array(size) // _MODEL_SIDE + 1
    models = np.ravel_multi_index(tuple((rows // _MODEL_SIDE).T), across.tolist())
    order = models.argsort(kind="stable")
    numbers, starts = np.unique(models[order], return_index=True)
    voxels = np.column_stack([rows.astype(np.uint8), states])[order]
    chunks = []
    for part in np.split(voxels, starts[1:]):
        chunks.append(_chunk(b"SIZE", _integers(*sides)))
        chunks.append(_chunk(b"XYZI", _integers(len(part)) + part.tobytes()))
    if max(size) > _MODEL_SIDE and len(rows):
        corners = np.column_stack(np.unravel_index(numbers, across.tolist())) * _MODEL_SIDE
        chunks.extend(_scene((corners + sides // 2).tolist()))
    # The palette starts at index 1.
    chunks.append(_chunk(b"RGBA", np.roll(palette(document), -1, axis=0).tobytes()))
    stream.write(b"VOX " + _integers(_VERSION) + b"MAIN" + _integers(0, sum(map(len, chunks))))
    stream.writelines(chunks)


def _scene(centres: list[list[int]]) -> Iterator[bytes]:
    """Node 0 holds the group, node 1. Model k is moved by node 2k + 2 and named by the next."""
    moves = range(2, 2 + 2 * len(centres), 2)
    yield _transform(0, -1, _integers(0))
    yield _chunk(b"nGRP", _integers(1, 0, len(moves), *moves))
    for model, (node, centre) in enumerate(zip(moves, centres, strict=True)):
        place = " ".join(map(str, centre))
        yield _transform(node, 0, _integers(1) + _string("_t") + _string(place))
        yield _chunk(b"nSHP", _integers(node + 1, 0, 1, model, 0))


def _transform(node: int, layer: int, frame: bytes) -> bytes:
    return _chunk(b"nTRN", _integers(node, 0, node + 1, -1, layer, 1) + frame)


def _chunk(kind: bytes, content: bytes) -> bytes:
    return kind + _integers(len(content), 0) + content


def _string(text: str) -> bytes:
    return _integers(len(text)) + text.encode()


def _integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)
