"""Every storage form, made from a dictionary of cells and their states."""

import numpy as np

from hyperlife._cells import from_listed, from_planes, from_states, place
from hyperlife._cells.algebra import Parts
from hyperlife._cells.bitmap import WordCells
from hyperlife._cells.blocks import BYTES, LeafLayout
from hyperlife._cells.tree import CellTree


def listed(states, dimensions):
    rows = np.array(list(states), object).reshape(-1, dimensions)
    return from_listed(rows, np.array(list(states.values()), np.uint8))


def bitmap(states, dimensions):
    rows = np.array(list(states) or [(0,) * dimensions], object)
    origin = rows.min(axis=0) - 1
    array = np.zeros((rows.max(axis=0) - origin + 2)[::-1].tolist(), np.uint8)
    for cell, state in states.items():
        array[tuple(np.array(cell, object) - origin)[::-1]] = state
    return from_states(array, tuple(origin))


def moved(form):
    def make(states, dimensions):
        offset = (37, -5, 2, 1, -9)[:dimensions]
        back = {tuple(a - b for a, b in zip(c, offset, strict=True)): s for c, s in states.items()}
        return place(form(back, dimensions), offset)

    return make


def flat(convert):
    """A 2-D form, with added axes if the cells lie in one layer, and otherwise a list."""

    def make(states, dimensions):
        layers = {cell[2:] for cell in states} or {(0,) * (dimensions - 2)}
        if dimensions < 2 or len(layers) > 1:
            return listed(states, dimensions)
        plane = listed({cell[:2]: state for cell, state in states.items()}, 2)
        return place(convert(plane), (0, 0, *layers.pop()))

    return make


def state_tree(cells):
    return CellTree.of(cells, LeafLayout(cells.dimensions, 3, BYTES))


def repeated(leaf, levels, origin=None):
    """A cube of states, side by side with itself until it is 2^levels times as wide."""
    layout = LeafLayout(leaf.ndim, len(leaf).bit_length() - 1, BYTES)
    leaves = np.array([0 * leaf, leaf], np.uint8).reshape(2, -1)
    nodes = np.array([[0], [1]], np.uint32).repeat(2**leaf.ndim, axis=1)
    return CellTree([leaves, *[nodes] * levels], origin or (0,) * leaf.ndim, layout)


def whole_tree(level, planes):
    """A tree of all the axes, as an engine with those leaves gives."""

    def make(states, dimensions):
        cells = listed(states, dimensions)
        if dimensions > 4:
            return cells
        wanted = planes and max(planes, len(cells.bit_planes))
        return CellTree.of(cells, LeafLayout(dimensions, max(level, 4 - dimensions), wanted))

    return make


def mixed(cells):
    planes = enumerate(cells.bit_planes)
    return from_planes(plane if bit % 2 else CellTree.of(plane) for bit, plane in planes)


def in_parts(states, dimensions):
    """Every plane as a bitmap and a list, whose cells interleave."""

    def split(plane):
        rows = list(map(tuple, plane.coordinates().tolist()))
        if len(rows) < 2:
            return plane
        ones, others = (dict.fromkeys(rows[start::2], 1) for start in (0, 1))
        return Parts([bitmap(ones, dimensions), listed(others, dimensions)])

    return from_planes(map(split, listed(states, dimensions).bit_planes))


trees = flat(lambda cells: from_planes(map(CellTree.of, cells.bit_planes)))
FORMS = {
    "list": listed,
    "bitmap": bitmap,
    "word": flat(lambda cells: WordCells.of(cells) or cells),
    "trees": trees,
    "tree of small leaves": whole_tree(2, 1),
    "moved tree of planes": moved(whole_tree(4, 3)),
    "tree of bytes": whole_tree(1, BYTES),
    "mixed": flat(mixed),
    "moved parts": moved(in_parts),
    "moved list": moved(listed),
    "moved bitmap": moved(bitmap),
    "moved trees": moved(trees),
    "moved state tree": moved(flat(state_tree)),
}


def scatter(random, size, density, top_state=1, origin=None):
    """Random states in a box, at a random place unless one is given."""
    origin = origin or random.integers(-20, 20, len(size)).tolist()
    cells = np.argwhere(random.random(size) < density).tolist()
    return {
        tuple(a + b for a, b in zip(cell, origin, strict=True)): int(state)
        for cell, state in zip(cells, random.integers(1, top_state + 1, len(cells)), strict=True)
    }


def states_of(cells):
    """The dictionary again, after checking that the form agrees with itself."""
    rows = list(map(tuple, cells.coordinates().tolist()))
    assert rows == sorted(set(rows), key=lambda cell: cell[::-1])
    assert cells.population == len(rows)
    extent = tuple(range(min(axis), max(axis) + 1) for axis in zip(*rows, strict=True))
    assert cells.bounds == (extent or None)
    states = dict(zip(rows, cells.listed_states().tolist(), strict=True))
    assert cells.top_state == max(states.values(), default=1)
    assert len(cells.bit_planes) == cells.top_state.bit_length()
    return states
