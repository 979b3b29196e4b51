"""Trees in one to four dimensions, against sets of cells and at sizes that cannot be listed."""

import itertools
import json
import tracemalloc
import zipfile

import numpy as np
import pytest
from cells_support import FORMS, listed, repeated, scatter, states_of
from PIL import Image
from support import CASES

from hyperlife import Pattern, Universe, load
from hyperlife._cells import editing, pieces, place, tables
from hyperlife._cells.blocks import BYTES, LeafLayout
from hyperlife._cells.editing import Turn
from hyperlife._cells.tree import CellTree
from hyperlife._cli.group import dispatch
from hyperlife._space import box_at

SIZES = [(700,), (70, 41), (21, 18, 11), (13, 10, 9, 11)]
FAR = 2**70 + 3


def tree_of(states, dimensions):
    return CellTree.of(listed(states, dimensions), LeafLayout(dimensions, 3, BYTES))


def sparse_states(seed, size, top=1, origin=None):
    return scatter(np.random.default_rng(seed), size, 300 / np.prod(size), top, origin)


def lattice(dimensions, top=1):
    """2^40 copies along each axis of two touching cells and a lone one."""
    leaf = np.zeros((8,) * dimensions, np.uint8)
    leaf[(1,) * (dimensions - 1)][[1, 2]] = 1
    leaf[(5,) * dimensions] = top
    return repeated(leaf, 40)


@pytest.mark.parametrize("size", SIZES)
def test_leaves_of_any_side_and_kind_are_in_reading_order(size):
    d = len(size)
    states = sparse_states(1, size, 6, (FAR,) * d)
    layouts = [LeafLayout(d, level, BYTES) for level in (0, 2)]
    layouts += [LeafLayout(d, level, 3) for level in (max(2, 4 - d), 3, 9 if d == 1 else 4)]
    sources = [listed(states, d), *(CellTree.of(listed(states, d), one) for one in layouts)]
    for source, layout in itertools.product(sources, layouts):
        tree = CellTree.of(source, layout)
        assert all(not table[0].any() and table[1:].any(axis=1).all() for table in tree.tables)
        assert states_under(tree, len(tree.tables) - 1, -1, tree.origin) == states


def states_under(tree, height, row, origin):
    """A node read by the description of the tables alone."""
    (d, level, planes), entries = tree.layout, tree.tables[height][row]
    if not height:
        bits = np.unpackbits(entries, bitorder="little")
        values = 2 ** np.arange(planes) @ bits.reshape(planes, -1) if planes else entries
        return {
            tuple(origin[k] + (at >> k * level) % 2**level for k in range(d)): values[at]
            for at in np.flatnonzero(values).tolist()
        }
    found = {}
    for child in np.flatnonzero(entries).tolist():
        start = [origin[k] + ((child >> k & 1) << level + height - 1) for k in range(d)]
        found |= states_under(tree, height - 1, entries[child], start)
    return found


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("seed", range(3))
def test_edits_match_sets(size, seed):
    d, random = len(size), np.random.default_rng(seed)
    near = [FAR * (seed == 2)] * d
    ours = sparse_states(seed, size, 1 + seed, near) | {(-(10**9),) * d: 1}
    theirs = sparse_states(9, size, 1, [start + int(random.integers(-5, 5)) for start in near])
    first, second = tree_of(ours, d), tree_of(theirs, d)
    assert states_of(editing.union(first, second)) == theirs | ours
    assert states_of(editing.difference(first, second)) == {
        c: ours[c] for c in ours.keys() - theirs
    }
    box = tuple(range(start + 2, start + n - 3) for start, n in zip(near, size, strict=True))
    inside = {c: s for c, s in ours.items() if all(map(range.__contains__, box, c))}
    assert states_of(editing.crop(first, box)) == inside
    for axes in itertools.permutations(range(d)):
        turn = Turn(axes, tuple(random.choice([-1, 1], d).tolist()))
        assert states_of(editing.turn(second, turn)) == {turn.of_cell(c): 1 for c in theirs}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("isolated", [False, True])
def test_a_tree_is_searched_as_a_list_is(size, isolated):
    d = len(size)
    states = sparse_states(4, size, 2)
    piece = {(0,) * d: 1, (9, *[1] * (d - 1)): 2}
    for shift in (50, 77):
        states |= {tuple(value + shift for value in cell): state for cell, state in piece.items()}
    sources = tree_of(states, d), listed(states, d)
    found, expected = (pieces.find(cells, listed(piece, d), isolated) for cells in sources)
    assert states_of(found) == states_of(expected)
    assert found.population >= 1


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("zoom", [0, 2, 6])
def test_layers_are_shaded_as_their_cells_are_counted(size, zoom):
    states = sparse_states(5, size, 3, (0,) * len(size))
    for origin in [(0, 0, 0, 0), (-3, -5, 9, 8), (1, 2, 3, 4)]:
        pixels = (20, 15, 12, 5)[: len(size)]
        box = box_at(origin[: len(size)], [n << zoom * (k < 2) for k, n in enumerate(pixels)])
        expected = np.zeros(pixels[::-1])
        for cell in filter(lambda cell: all(map(range.__contains__, box, cell)), states):
            place = [value - origin[k] >> zoom * (k < 2) for k, value in enumerate(cell)]
            expected[tuple(place[::-1])] += 4.0**-zoom
        for form in FORMS.values():
            found = form(states, len(size)).shades(box, zoom)
            assert np.array_equal(found.reshape(expected.shape), expected)


def test_a_vast_4d_tree_is_cut_into_layers_once(monkeypatch):
    cuts, layered = [], tables.layered
    monkeypatch.setattr(tables, "layered", lambda *given: cuts.append(1) or layered(*given))
    side = range(-(2**41), 2**43)
    shades = lattice(4).shades((side, side, range(-8, 56), range(64)), 41).reshape(64, 64, 5, 5)
    expected = np.zeros((64, 64, 5, 5))
    expected[1::8, 9::8, 1:, 1:], expected[5::8, 13::8, 1:, 1:] = 2 / 64, 1 / 64
    assert np.array_equal(shades, expected)
    assert len(cuts) == 1


@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_a_vast_tree_is_edited_and_searched_without_listing(d):
    cells, copies = Pattern._of(lattice(d)), 2 ** (40 * d)
    assert cells.population == 3 * copies
    assert cells.crop([range(8, 2**42 + 8)] * d).population == 3 * copies // 2**d
    assert (cells | cells.shift(1)).population == 5 * copies
    assert cells.shift(3).shift(-3) == cells != cells.shift(8)
    assert cells.find(Pattern.from_cells([(0,) * d])).population == copies
    turn = Turn(tuple(range(d))[::-1], (-1,) * d)
    turned = editing.turn(cells._cells, turn)
    assert turned.contains(turn.of_cell((2**42 + 2, *[1] * (d - 1))))
    assert editing.turn(turned, turn).same_as(cells._cells)


@pytest.mark.parametrize("style", ["layers", "cubes"])
def test_a_vast_solid_is_drawn_without_listing(style, tmp_path):
    saved, picture = tmp_path / "vast.hyperlife", tmp_path / "vast.png"
    Universe(Pattern._of(lattice(3))).save(saved)
    assert dispatch(["run", str(saved), "-n", "0", "-o", str(picture), "--style", style]) == 0
    assert len(Image.open(picture).convert("RGB").getcolors(2**16)) > 3


def test_a_vast_plane_meets_a_vast_solid():
    solid, plane = lattice(3), place(lattice(2), (0, 0, 1))
    assert editing.intersection(solid, plane).population == 2 * 2**80
    upright = editing.turn(plane, Turn((0, 2, 1), (1, 1, 1)))
    assert editing.union(solid, upright).population == 3 * 2**120 + 2**80
    in_five = editing.union(place(solid, (0, 0, 0, 0, 7)), place(plane, (0, 0, 0, 3, 7)))
    assert in_five.population == 3 * 2**120 + 3 * 2**80


@pytest.mark.parametrize(("d", "top"), [(1, 1), (3, 1), (3, 2), (4, 1), (4, 2)])
def test_a_vast_tree_is_saved_without_listing(d, top, tmp_path):
    cells = Pattern._of(lattice(d, top)).shift(FAR)
    Universe(cells, rule="B2/S/C3" if top > 1 else "B2/S").save(tmp_path / "vast.hyperlife")
    assert load(tmp_path / "vast.hyperlife").pattern == cells
    assert version_of(tmp_path / "vast.hyperlife") == 3


@pytest.mark.parametrize(("name", "d", "top"), [("tree", 3, 1), ("planes", 4, 2)])
def test_trees_saved_in_version_3_open(name, d, top):
    saved = load(CASES / "version-3" / f"{name}.hyperlife").pattern
    assert saved == Pattern._of(lattice(d, top)).shift(FAR)


def test_a_small_tree_is_saved_as_the_first_version_could_read_it(tmp_path):
    cells = Pattern._of(tree_of({(0, 0, 0): 1, (FAR, 5, -3): 1}, 3))
    Universe(cells).save(tmp_path / "small.hyperlife")
    assert version_of(tmp_path / "small.hyperlife") == 1
    assert load(tmp_path / "small.hyperlife").pattern == cells


def version_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("hyperlife.json"))["version"]


def test_comparing_trees_takes_memory_for_their_nodes_and_not_for_pairs_of_them():
    # 512 different columns of leaves, and the same as rows: equal in bounds and population.
    layout = LeafLayout.plain(2)
    row = 2**31 + 1 + 2 * np.arange(512, dtype=np.uint32)
    levels = [layout.of_rows(row[:, None].repeat(layout.side, axis=1))]
    while len(levels[-1]) > 1:
        halves = np.arange(len(levels[-1]), dtype=np.uint32).reshape(-1, 2)
        levels.append(np.hstack([halves, halves]))
    columns = CellTree(levels, (0, 0), layout).tidied()
    rows = columns.turned((1, 0), (1, 1))
    assert (columns.bounds, columns.population) == (rows.bounds, rows.population)
    tracemalloc.start()
    try:
        assert not columns.same_as(rows)
        assert columns.same_as(rows.turned((1, 0), (1, 1)))
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("count", [0, 1, 700])
def test_dropping_repeats_by_their_hashes_loses_no_row(count):
    rows = np.random.default_rng(count).integers(0, 3, (count, 5), np.uint32)
    kept, places = tables.distinct(rows)
    table, numbers = tables.distinct_rows(kept)
    assert table[numbers[places]].tolist() == rows.tolist()
    assert list(map(tuple, table.tolist())) == sorted({(0,) * 5, *map(tuple, rows.tolist())})
