"""The nodes that a node's result is made from, in any dimension. Each function is False if stopped.

Along one axis, where a digit is a grandchild:

    node          0 1 2 3
    first round   0 1   1 2   2 3      3^d overlapping cubes
    their results  a     b     c
    second round    a b   b c          2^d cubes
    their results    d     e           the children of the node's result
"""

from ..._compiler.language import (
    U8,
    U32,
    Array,
    Bits,
    inline,
    kernel,
    on_stack,
    runtime,
    spread,
    table,
    vector,
)
from .leaves_kernel import middle_leaf
from .records import STOPPED, Form, Worker
from .store_kernel import children_of, find_all, node_of


def _places(form: Form) -> list[int]:
    """For each corner of a cube, how far on it is in a grid of 3^d."""
    axes = range(form.dimensions)
    return [sum((corner >> a & 1) * 3**a for a in axes) for corner in range(form.children)]


def _overlapping(worker: Worker, node: int) -> list[Bits]:
    """The children of each overlapping cube. Each lies halfway between two others."""
    form, arena = worker.form, worker.arena
    own, corners = arena.nodes[node].children, range(form.children)
    cubes = {2 * place: children_of(arena, own[c]) for c, place in enumerate(_places(form))}
    for axis in range(form.dimensions):
        bit, stride = 1 << axis, 3**axis
        halfway = [(c ^ bit) + (form.children if c & bit else 0) for c in corners]
        for place in [place for place in cubes if not place // stride % 3]:
            cubes[place + stride] = cubes[place].shuffle(halfway, cubes[place + 2 * stride])
    return [cubes[place] for place in range(form.overlaps)]


def unrolled_if_few(form: Form, count: int) -> int:
    """A loop's bound. Written out, each turn's branches are predicted apart, which is quicker."""
    return count if form.dimensions < 3 else runtime(count)


def _in_rows(cubes: list[Bits]) -> Array[U32]:
    rows = on_stack(U32, len(cubes) * cubes[0].lanes)
    for each, children in enumerate(cubes):
        rows.store(each * children.lanes, children)
    return rows


@kernel
def first_round(worker: Worker, node: int, cubes: Array[U32]) -> bool:
    form, overlapping = worker.form, _overlapping(worker, node)
    corners = [2 * place for place in _places(form)]
    others = [place for place in range(form.overlaps) if place not in corners]
    rows, found = _in_rows([overlapping[place] for place in others]), on_stack(U32, len(others))
    if not find_all(worker, rows, unrolled_if_few(form, len(others)), found):
        return False
    for corner, place in enumerate(corners):
        cubes[place] = worker.arena.nodes[node].children[corner]
    for each, place in enumerate(others):
        cubes[place] = found[each]
    return True


@kernel
def first_middles(worker: Worker, node: int, level: int, middles: Array[U32]) -> bool:
    """The results of a first round that takes no time."""
    form, nodes, rows = worker.form, worker.arena.nodes, _in_rows(_overlapping(worker, node))
    count, corners = runtime(form.overlaps), range(form.children)
    for place in range(count):
        cube = rows[place * form.children :]
        children = cube.load(0, form.children)
        if not children.any():
            middles[place] = 0
        elif level > form.leaf_level + 2:
            cube.store(0, vector([nodes[cube[c]].children[corners[-1 - c]] for c in corners], 32))
        elif (leaf := middle_leaf(worker, children, 0)) == STOPPED:
            return False
        else:
            middles[place] = leaf
    return level == form.leaf_level + 2 or find_all(worker, rows, count, middles)


@kernel
def second_round(worker: Worker, results: Array[U32], cubes: Array[U32]) -> bool:
    form, places = worker.form, _places(worker.form)
    rows, count = on_stack(U32, form.children**2), unrolled_if_few(form, form.children)
    for corner in range(count):
        first = results[table(U8, places)[corner] :]
        rows.store(corner * form.children, vector([first[place] for place in places], 32))
    return find_all(worker, rows, count, cubes)


@inline
def joined(worker: Worker, children: Array[U32]) -> int:
    return node_of(worker, vector([children[c] for c in range(worker.form.children)], 32))


@kernel
def padded(worker: Worker, node: int) -> int:
    """The node in the middle of one twice as wide, or STOPPED."""
    count, outer = worker.form.children, on_stack(U32, worker.form.children)
    for corner in range(runtime(count)):
        own = spread(worker.arena.nodes[node].children[corner], count, 32)
        is_inner = vector(range(count), 32).compare("==", count - 1 - corner)
        if (child := node_of(worker, is_inner.choose(own, 0))) == STOPPED:
            return STOPPED
        outer[corner] = child
    return joined(worker, outer)


@kernel
def has_rim(worker: Worker, node: int) -> bool:
    """Whether any cell lies outside the middle half."""
    count, arena = worker.form.children, worker.arena
    for corner in range(runtime(count)):
        occupied = children_of(arena, arena.nodes[node].children[corner]).nonzero_lanes()
        if occupied & ~(1 << count - 1 - corner):
            return True
    return False
