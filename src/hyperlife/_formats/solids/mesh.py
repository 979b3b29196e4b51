"""The cells as a closed surface, in the mesh formats that trimesh writes."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, BinaryIO

import numpy as np

from ..._base.clock import loading
from ..._base.errors import BadValueError, HyperlifeError
from ..._document import Document
from .triangles import surface_of
from .voxels import check_one_slice, palette, voxels_of


@dataclass(frozen=True)
class Mesh:
    name: str
    options: dict[str, Any] = field(default_factory=dict)
    is_gltf: bool = False  # which has y upward, and colours in linear light

    def check_settings(self, document: Document) -> None:
        if find_spec("trimesh") is None:
            raise HyperlifeError(
                f"The {self.name} format needs trimesh: install hyperlife with its [mesh] extra. "
                "The vox and vti formats need nothing more."
            )
        check_one_slice(self.name, document)

    def write(self, document: Document, stream: BinaryIO) -> None:
        if document.cells.bounds is None:
            raise BadValueError(f"There are no live cells to make a {self.name} mesh of.")
        places, states, size = voxels_of(self.name, document)
        surface = surface_of(places, states, size)
        points, colours = surface.points, palette(document)
        if self.is_gltf:
            points = points[:, [0, 2, 1]] * (1, 1, -1) + (0, 0, size[1])
            shares = colours / 255
            light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
            colours = np.rint(255 * light).astype(np.uint8)
        with loading():
            from trimesh import Trimesh

        mesh = Trimesh(
            points, surface.triangles, vertex_colors=colours[surface.states], process=False
        )
        content: Any = mesh.export(file_type=self.name, **self.options)
        if isinstance(content, dict):  # files by name, of which embedding leaves one
            (content,) = content.values()
        stream.write(content.encode() if isinstance(content, str) else content)


def _make_matt(tree: dict[str, Any]) -> None:
    """glTF's default material is a metal, which looks dark without surroundings to reflect."""
    tree["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]
    tree["meshes"][0]["primitives"][0]["material"] = 0


# Without normals, viewers shade each face flat.
_GLTF_OPTIONS = {"include_normals": False, "tree_postprocessor": _make_matt}
GLB = Mesh("glb", _GLTF_OPTIONS, is_gltf=True)
GLTF = Mesh("gltf", _GLTF_OPTIONS | {"embed_buffers": True, "merge_buffers": True}, is_gltf=True)
OBJ = Mesh("obj", {"include_normals": False})
PLY = Mesh("ply")
STL = Mesh("stl")
