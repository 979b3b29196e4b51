"""Files for 3-D programs, which are written and not read."""

import struct
import zlib
from base64 import b64encode
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import product
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError, HyperlifeError
from .._base.lazy import loading
from .._base.machine import Memory
from .._base.text import brief
from .._cells import Cells, States, place
from .._cells.algebra import among
from .._cells.base import slices, translated
from .._document import Document, frame_of
from .._drawing.colours import state_colours
from .._space import Box, axis_name, corner, lengths, opposite, volume

# Past this, a mesh's single-precision corners would blur.
_LONGEST_SIDE = 2**15

_VOX_VERSION = 150
_MODEL_SIDE = 256  # a coordinate is one byte

_VTI_MOST_CELLS = 10**9
_VTI_FARTHEST = 2**52  # the origin is read in double precision
_VTI_BLOCK = 2**20
_VTI_FILE = """\
<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64"
         compressor="vtkZLibDataCompressor">
  <ImageData WholeExtent="{extent}" Origin="{origin}" Spacing="1 1 1">
    <FieldData>
      <DataArray type="UInt8" Name="colours" NumberOfComponents="3" NumberOfTuples="{states}"
                 format="ascii">{colours}</DataArray>
    </FieldData>
    <Piece Extent="{extent}">
      <CellData Scalars="state">
        <DataArray type="UInt8" Name="state" format="binary">{data}</DataArray>
      </CellData>
    </Piece>
  </ImageData>
</VTKFile>
"""

_BYTES_A_FACE = 1200  # with what the mesh library needs to write it
_UNMOVED = 13  # the middle of the 3x3x3 ways to be drawn in


def check(document: Document) -> None:
    """Refuse cells that spread along a fourth axis, unless a slice of it was chosen."""
    if document.format not in ("vox", "vti") and find_spec("trimesh") is None:
        raise HyperlifeError(
            f"The {document.format} format needs trimesh: install hyperlife with its [mesh] extra. "
            "The vox and vti formats need nothing more."
        )
    window = document.window or (None,) * document.cells.dimensions
    for axis, used in enumerate((document.cells.bounds or ())[3:], 3):
        chosen = window[axis]
        if min(lengths((used, used if chosen is None else chosen))) > 1:
            letter = axis_name(axis)
            raise BadValueError(
                f"The {document.format} format holds 3 dimensions, and the cells spread from "
                f"{letter}={brief(used.start)} to {brief(used.stop - 1)}. Choose one slice, "
                f"like --slice {letter}={brief((used.start + used.stop - 1) // 2)}, "
                "or crop the pattern."
            )


def _solid_of(document: Document) -> tuple[Cells, Box]:
    """The cells with three axes or more, and a frame whose further axes have length 1."""
    cells, frame = document.cells, frame_of(document)
    added = max(0, 3 - cells.dimensions)
    further = (cells.bounds or (range(1),) * cells.dimensions)[3:]
    frame = frame[:3] + further + (range(1),) * added
    return place(cells, (0,) * len(frame)), frame


def _voxels_of(document: Document) -> tuple[NDArray[np.int64], States, tuple[int, ...]]:
    """Each cell's place in the frame, sorted by z, y and x; its state; and the frame's size.

    Our y runs down a layer, and that of 3-D programs runs up it, so it is reversed here.
    """
    cells, frame = _solid_of(document)
    size = tuple(max(1, length) for length in lengths(frame[:3]))
    if max(size) > _LONGEST_SIDE:
        raise BadValueError(
            f"The {document.format} format cannot hold a side of {brief(max(size))} cells, "
            f"past the limit of {_LONGEST_SIDE:,}. Choose a part with --slice, or crop the pattern."
        )
    rows = translated(cells.coordinates()[:, :3], opposite(corner(frame[:3])))
    places = rows.astype(np.int64) * (1, -1, 1) + (0, size[1] - 1, 0)
    order = np.lexsort(places.T)
    return places[order], cells.listed_states()[order], size


def _palette(document: Document) -> NDArray[np.uint8]:
    """Red, green, blue and opacity for each of 256 states."""
    colours = state_colours(document.rule, document.cells.top_state + 1)[:256]
    table = np.full((256, 4), 255, np.uint8)
    table[: len(colours), :3] = colours
    return table


def write_vox(document: Document, stream: BinaryIO) -> None:
    """MagicaVoxel's format, in which a voxel's colour index is its cell's state.

    It is one model if the frame fits in one, and otherwise a scene of equal models.
    """
    rows, states, size = _voxels_of(document)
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
    chunks.append(_chunk(b"RGBA", np.roll(_palette(document), -1, axis=0).tobytes()))
    stream.write(b"VOX " + _integers(_VOX_VERSION) + b"MAIN" + _integers(0, sum(map(len, chunks))))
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


def write_vti(document: Document, stream: BinaryIO) -> None:
    """VTK's image data, which ParaView opens. Each cell is a unit cube with a `state`."""
    cells, frame = _solid_of(document)
    frame = tuple(range(axis.start, max(axis.stop, axis.start + 1)) for axis in frame)
    if volume(frame) > _VTI_MOST_CELLS:
        raise BadValueError(
            f"The vti format cannot hold a box of {brief(volume(frame))} cells, past the limit of "
            "10^9. Choose a part with --slice, or crop the pattern."
        )
    if max(map(abs, corner(frame[:3]))) > _VTI_FARTHEST:
        raise BadValueError("The vti format cannot hold cells so far out. Shift the pattern.")
    blocks = list(map(zlib.compress, _blocks(cells, frame)))
    # The header is encoded apart. A last block of size 0 is a whole one.
    header = np.array(
        [len(blocks), _VTI_BLOCK, volume(frame) % _VTI_BLOCK, *map(len, blocks)], "<u8"
    )
    colours = _palette(document)[: cells.top_state + 1, :3]
    text = _VTI_FILE.format(
        extent=" ".join(f"0 {length}" for length in lengths(frame[:3])),
        origin=" ".join(map(str, corner(frame[:3]))),
        states=len(colours),
        colours=" ".join(map(str, colours.flat)),
        data=(b64encode(header.tobytes()) + b64encode(b"".join(blocks))).decode(),
    )
    stream.write(text.encode())


def _blocks(cells: Cells, frame: Box) -> Iterator[bytes]:
    """The states in reading order, in blocks of one size but for the last."""
    pending = b""
    for part in slices(frame):
        pending += cells.state_window(part).tobytes()
        whole = len(pending) - len(pending) % _VTI_BLOCK
        yield from (pending[start : start + _VTI_BLOCK] for start in range(0, whole, _VTI_BLOCK))
        pending = pending[whole:]
    if pending:
        yield pending


def write(document: Document, stream: BinaryIO) -> None:
    """The cells as a closed surface, in any of the mesh formats, which trimesh writes."""
    if document.cells.bounds is None:
        raise BadValueError(f"There are no live cells to make a {document.format} mesh of.")
    places, states, size = _voxels_of(document)
    points, point_states, triangles = _outside_of(places, states, size)
    colours = _palette(document)
    if document.format in ("glb", "gltf"):  # which have y upward, and colours in linear light
        points = points[:, [0, 2, 1]] * (1, 1, -1) + (0, 0, size[1])
        shares = colours / 255
        light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
        colours = np.rint(255 * light).astype(np.uint8)
    with loading():
        from trimesh import Trimesh

    mesh = Trimesh(points, triangles, vertex_colors=colours[point_states], process=False)
    content: Any = mesh.export(
        file_type=document.format, **_MESH_OPTIONS.get(str(document.format), {})
    )
    if isinstance(content, dict):  # files by name, of which embedding leaves one
        (content,) = content.values()
    stream.write(content.encode() if isinstance(content, str) else content)


def _make_matt(tree: dict[str, Any]) -> None:
    """glTF's default material is a metal, which looks dark without surroundings to reflect."""
    tree["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]
    tree["meshes"][0]["primitives"][0]["material"] = 0


# Without normals, viewers shade each face flat.
_GLTF_OPTIONS = {"include_normals": False, "tree_postprocessor": _make_matt}
_MESH_OPTIONS: dict[str, dict[str, Any]] = {
    "glb": _GLTF_OPTIONS,
    "gltf": _GLTF_OPTIONS | {"embed_buffers": True, "merge_buffers": True},
    "obj": {"include_normals": False},
}


def _outside_of(
    rows: NDArray[np.int64], states: States, size: tuple[int, ...]
) -> tuple[NDArray[np.float64], States, NDArray[np.intp]]:
    """Points, their states, and triangles that run anticlockwise, seen from outside.

    `rows` are sorted by z, y and x, from 0 up to `size`. Cubes of one state share their points.
    Where two cubes share only an edge, four faces would meet on it, and slicers call such a surface
    broken. So each cube draws the middle of that edge in by a hair, and every edge has two faces.
    """
    # A point is one number: z, y and x in half cells from -1, how it is drawn in, and its state.
    shape = (*(2 * length + 3 for length in size[::-1]), 27, 256)
    strides = np.cumprod(shape[:0:-1])
    half, drawn = strides[1:], 256 * np.array([1, 3, 9])
    centres = (2 * rows + 2) @ half + 256 * _UNMOVED
    units = np.eye(3, dtype=np.int64)
    faces = 0
    triangles = []
    for axis, sign in product(range(3), (1, -1)):
        normal, u, v = sign * units[axis], units[axis - 2], sign * units[axis - 1]
        exposed = ~among(centres + 2 * normal @ half, centres)
        faces += int(exposed.sum())
        Memory().require(_BYTES_A_FACE * faces, "The mesh")
        cubes = centres[exposed]
        middles = cubes + normal @ half + states[exposed]
        sides = (u, v, -u, -v)
        # Side k runs from corner k to the next.
        corners = [middles + (side + sides[k - 1]) @ half for k, side in enumerate(sides)]
        shared = [
            among(cubes + 2 * (normal + side) @ half, centres)
            & ~among(cubes + 2 * side @ half, centres)
            for side in sides
        ]
        fanned = np.any(shared, axis=0)
        triangles += [_where(~fanned, corners[0], corners[k], corners[k + 1]) for k in (1, 2)]
        for k, side in enumerate(sides):
            start, end = corners[k], corners[(k + 1) % 4]
            notch = middles + side @ half - (normal + side) @ drawn
            triangles.append(_where(fanned & ~shared[k], middles, start, end))
            triangles.append(_where(shared[k], middles, start, notch))
            triangles.append(_where(shared[k], middles, notch, end))
    numbers, corner_points = np.unique(np.concatenate(triangles), return_inverse=True)
    z, y, x, way, state = np.unravel_index(numbers, shape)
    hair = max(2.0**-10, 2.0 ** (max(size).bit_length() - 22))
    inward = np.column_stack([way % 3, way // 3 % 3, way // 9]) - 1
    points = (np.column_stack([x, y, z]) - 1) / 2 + hair * inward
    return points, state.astype(np.uint8), corner_points.reshape(-1, 3)


def _where(wanted: NDArray[Any], *corners: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([corner[wanted] for corner in corners])
