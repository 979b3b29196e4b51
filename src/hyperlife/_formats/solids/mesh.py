"""The cells as a closed surface, in the mesh formats that trimesh writes.

Where two cubes share only an edge, four faces would meet on it, and slicers call such a surface
broken. So each cube draws the middle of that edge in by a hair, and every edge has two faces.
"""

from importlib.util import find_spec
from itertools import product
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError, HyperlifeError
from ..._base.lazy import loading
from ..._base.machine import Memory
from ..._cells import States
from ..._cells.algebra import among
from ..._document import Document
from . import check_one_slice, palette, voxels_of

_BYTES_A_FACE = 1200  # with what the mesh library needs to write it
_UNMOVED = 13  # the middle of the 3x3x3 ways to be drawn in


def check(document: Document) -> None:
    if find_spec("trimesh") is None:
        raise HyperlifeError(
            f"The {document.format} format needs trimesh: install hyperlife with its [mesh] extra. "
            "The vox and vti formats need nothing more."
        )
    check_one_slice(document)


def write(document: Document, stream: BinaryIO) -> None:
    if document.cells.bounds is None:
        raise BadValueError(f"There are no live cells to make a {document.format} mesh of.")
    places, states, size = voxels_of(document)
    surface = _outside_of(places, states, size)
    points, colours = surface.points, palette(document)
    if document.format in ("glb", "gltf"):  # which have y upward, and colours in linear light
        points = points[:, [0, 2, 1]] * (1, 1, -1) + (0, 0, size[1])
        shares = colours / 255
        light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
        colours = np.rint(255 * light).astype(np.uint8)
    with loading():
        from trimesh import Trimesh

    mesh = Trimesh(points, surface.triangles, vertex_colors=colours[surface.states], process=False)
    content: Any = mesh.export(file_type=document.format, **_OPTIONS.get(str(document.format), {}))
    if isinstance(content, dict):  # files by name, of which embedding leaves one
        (content,) = content.values()
    stream.write(content.encode() if isinstance(content, str) else content)


def _make_matt(tree: dict[str, Any]) -> None:
    """glTF's default material is a metal, which looks dark without surroundings to reflect."""
    tree["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]
    tree["meshes"][0]["primitives"][0]["material"] = 0


# Without normals, viewers shade each face flat.
_GLTF_OPTIONS = {"include_normals": False, "tree_postprocessor": _make_matt}
_OPTIONS: dict[str, dict[str, Any]] = {
    "glb": _GLTF_OPTIONS,
    "gltf": _GLTF_OPTIONS | {"embed_buffers": True, "merge_buffers": True},
    "obj": {"include_normals": False},
}


class Triangles(NamedTuple):
    """Triangles run anticlockwise, seen from outside. Cubes of one state share their points."""

    points: NDArray[np.float64]
    states: States
    triangles: NDArray[np.intp]


def _outside_of(rows: NDArray[np.int64], states: States, size: tuple[int, ...]) -> Triangles:
    """`rows` are sorted by z, y and x, from 0 up to `size`."""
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
    return Triangles(points, state.astype(np.uint8), corner_points.reshape(-1, 3))


def _where(wanted: NDArray[Any], *corners: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([corner[wanted] for corner in corners])
