"""The cells as a closed surface, in the mesh formats that trimesh writes."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, BinaryIO

import numpy as np

from ..._base.clock import loading
from ..._base.errors import BadValueError, HyperlifeError
from ..._document import Document
from .surface import surface_of
from .voxels import check_one_slice, palette, voxels_of


@dataclass(frozen=True)
class Mesh:
    name: str
    options: dict[str, Any] = field(default_factory=dict)
    linear_colours: bool = False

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
        surface = surface_of(*voxels_of(self.name, document))
        colours = palette(document)
        if self.linear_colours:
            shares = colours / 255
            light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
            colours = np.rint(255 * light).astype(np.uint8)
        with loading():
            from trimesh import Trimesh

        mesh = Trimesh(
            surface.points, surface.triangles, vertex_colors=colours[surface.states], process=False
        )
        content: Any = mesh.export(file_type=self.name, **self.options)
        stream.write(content.encode() if isinstance(content, str) else content)


def _make_matt(tree: dict[str, Any]) -> None:
    """glTF's default material is a metal, which looks dark without surroundings to reflect."""
    tree["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]
    tree["meshes"][0]["primitives"][0]["material"] = 0


# Without normals, viewers shade each face flat.
GLB = Mesh("glb", {"include_normals": False, "tree_postprocessor": _make_matt}, linear_colours=True)
OBJ = Mesh("obj", {"include_normals": False})
PLY = Mesh("ply")
STL = Mesh("stl")
