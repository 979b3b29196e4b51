"""Each 3-D file is read back by a library that had no part in writing it."""

import io
import os
from collections import Counter
from importlib import import_module

import numpy as np
import pytest
from cells_support import listed, scatter
from support import assert_refused, hyperlife, missing

from hyperlife import HyperlifeError, Pattern, Universe
from hyperlife._document import Document
from hyperlife._drawing.colours import state_colours
from hyperlife._formats.writing import write_file

MESHES = ["glb", "gltf", "obj", "ply", "stl"]
SOUP = scatter(np.random.default_rng(1), (9, 8, 7), 0.45, 4, [-3, 20, 5])


def library(name):
    try:
        return import_module(name)
    except ImportError:
        missing(f"{name} is not installed")


def written(folder, suffix, states, **settings):
    path = folder / f"cells.{suffix}"
    write_file(Document(listed(states, len(next(iter(states), "xyz"))), **settings), path)
    return path


def upright(states):
    """From the corner, with y reversed: seen from above, a layer looks as it is printed."""
    (left, _, floor), (_, bottom, _) = np.min(list(states), axis=0), np.max(list(states), axis=0)
    return {(x - left, bottom - y, z - floor): state for (x, y, z), state in states.items()}


def entries(array, origin=(0, 0, 0)):
    """The non-zero entries of an array indexed [x, y, z]."""
    return {tuple((at + origin).tolist()): int(array[tuple(at)]) for at in np.argwhere(array)}


def read_vox(path):
    return library("midvoxio.parser").Parser(path).parse()


def read_vti(path):
    reader = library("vtkmodules.vtkIOXML").vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    image = reader.GetOutput()
    states = np.array(memoryview(image.GetCellData().GetScalars()))
    return image, states.reshape([points - 1 for points in image.GetDimensions()[::-1]]).T


def read_mesh(path):
    """Points, triangles, and the points' colours if the format has any."""
    if path.suffix in (".glb", ".gltf"):
        gltf = library("pygltflib").GLTF2().load(path)
        (primitive,) = gltf.meshes[0].primitives

        def array(index, dtype, width):
            view = gltf.bufferViews[gltf.accessors[index].bufferView]
            content = (
                gltf.binary_blob() or gltf.get_data_from_buffer_uri(gltf.buffers[view.buffer].uri)
            )[view.byteOffset :][: view.byteLength]
            return np.frombuffer(content, dtype).reshape(-1, width)

        attributes = primitive.attributes
        light = array(attributes.COLOR_0, "u1", 4)[:, :3] / 255
        shares = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        right, up, near = array(attributes.POSITION, "<f4", 3).T  # glTF's axes
        return (
            np.column_stack([right, near.max() - near, up]),
            array(primitive.indices, "<u4", 3),
            255 * shares,
        )
    mesh = library("meshio").read(path)
    colours = None
    if path.suffix == ".obj":
        colours = 255 * mesh.points[:, 3:]
    elif path.suffix == ".ply":
        colours = np.column_stack([mesh.point_data[c] for c in ("red", "green", "blue")]).view("u1")
    return mesh.points[:, :3], mesh.cells_dict["triangle"], colours


def cells_inside(corners):
    """The cells that a surface encloses, from how often a ray up each column has crossed it."""
    first, second, third = corners.transpose(1, 0, 2)
    inside = np.zeros(np.rint(corners.max(axis=(0, 1))).astype(int) + 1)
    areas = np.cross(second - first, third - first)[:, 2] / 2
    centres = corners.mean(axis=1)
    x, y = centres[:, :2].astype(int).T
    np.add.at(inside, (x, y, np.rint(centres[:, 2]).astype(int)), -areas)
    return entries(np.rint(inside.cumsum(axis=2)))


def test_vox_holds_the_voxels_and_their_colours(tmp_path):
    vox = read_vox(written(tmp_path, "vox", SOUP))
    assert vox.sizes == [(9, 8, 7)]
    assert entries(vox.full_vox[0]) == upright(SOUP)
    assert [colour[:3] for colour in vox.palettes[0][:4]] == state_colours(None, 5)[1:5]


def test_vox_cuts_a_large_frame_into_models(tmp_path):
    states = {(0, 0, 0): 1, (255, 2, 1): 2, (256, 2, 1): 3, (600, 299, 2): 255}
    vox = read_vox(written(tmp_path, "vox", states))
    assert len(vox.voxels) == 3
    assert entries(vox.full_vox[-1]) == upright(states)


def test_vti_holds_the_voxels_where_they_are(tmp_path):
    image, states = read_vti(written(tmp_path, "vti", SOUP))
    assert entries(states, image.GetOrigin()) == SOUP
    colours = np.array(memoryview(image.GetFieldData().GetArray("colours")))
    assert list(map(tuple, colours.tolist())) == state_colours(None, 5)[:5]


@pytest.mark.parametrize("size", [(128, 128, 128), (301, 200, 77)])
def test_vti_holds_a_whole_board_in_many_blocks(tmp_path, size):
    states = {(1, 2, 3): 1, (127, 127, 76): 2}
    _, array = read_vti(written(tmp_path, "vti", states, size=size, edges="wrap"))
    assert (array.shape, entries(array)) == (size, states)


@pytest.mark.filterwarnings("ignore:overflow")  # meshio's test for a text STL
@pytest.mark.parametrize("suffix", MESHES)
def test_a_mesh_is_a_closed_surface_around_just_the_cells(tmp_path, suffix):
    points, triangles, colours = read_mesh(written(tmp_path, suffix, SOUP))
    welded = np.unique(points, axis=0, return_inverse=True)[1].reshape(-1)[triangles].tolist()
    edges = Counter(edge for a, b, c in welded for edge in ((a, b), (b, c), (c, a)))
    assert all(count == edges[b, a] == 1 for (a, b), count in edges.items())
    corners, states = points[triangles].astype(float), upright(SOUP)
    assert cells_inside(corners) == dict.fromkeys(states, 1)
    if suffix != "stl":
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        behind = corners.mean(axis=1) - 0.1 * normals / np.linalg.norm(normals, axis=1)[:, None]
        owners = [states[tuple(cell)] for cell in behind.astype(int).tolist()]
        expected = np.array(state_colours(None, 5))[owners]
        assert np.abs(colours[triangles] - expected[:, None]).max() < 7


def test_a_flat_pattern_is_one_layer_thick(tmp_path):
    Universe("glider").save(tmp_path / "glider.vox")
    cells = entries(read_vox(tmp_path / "glider.vox").full_vox[0])
    assert set(cells) == {(x, 2 - y, 0) for x, y in Pattern("glider")}


def test_no_cells_make_an_empty_image_but_no_mesh(tmp_path):
    assert read_vti(written(tmp_path, "vti", {}))[1].tolist() == [[[0]]]
    assert b"XYZI\4\0\0\0\0\0\0\0\0\0\0\0" in written(tmp_path, "vox", {}).read_bytes()
    with pytest.raises(HyperlifeError, match="no live cells"):
        written(tmp_path, "stl", {})
    assert not (tmp_path / "cells.stl").exists()


def test_the_command_saves_a_slice_of_four_dimensions(tmp_path):
    run = ("run", "glider", "--dimensions", 4, "-n", 3, "-o", tmp_path / "slice.vti")
    assert hyperlife(*run, "--slice", "w=1").returncode == 0
    image, states = read_vti(tmp_path / "slice.vti")
    cells = Pattern("glider").after(3, dimensions=4)
    assert set(entries(states, image.GetOrigin())) == {c[:3] for c in cells if c[3] == 1} != set()


@pytest.mark.parametrize("suffix", ["vox", "vti", "stl"])
@pytest.mark.parametrize(
    ("cells", "words"),
    [([(0, 0, 0, -2), (0, 0, 0, 4)], "--slice w=1"), ([(0, 0), (10**12, 0)], "past the limit")],
)
def test_what_does_not_fit_is_refused(suffix, cells, words):
    with pytest.raises(HyperlifeError, match=words):
        Pattern(cells).save(io.BytesIO(), suffix)


def test_a_mesh_without_its_library_names_the_extra(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['trimesh'] = None")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    result = hyperlife("convert", "glider", tmp_path / "glider.stl", env={"PYTHONPATH": path})
    assert_refused(result, "[mesh] extra")
