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
    runtime,
    spread,
    table,
    vector,
)
from .leaves_kernel import middle_leaf
from .records import STOPPED, Form, Worker
from .store_kernel import children_of, find_wanted, node_of, want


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


def _clear(ids: Array[U32], count: int) -> None:
    ids.store(0, spread(0, count, 32))


@kernel
def first_round(worker: Worker, node: int, cubes: Array[U32]) -> bool:
    form = worker.form
    _clear(cubes, form.overlaps)
    corners = [2 * place for place in _places(form)]
    for place, children in enumerate(_overlapping(worker, node)):
        if place in corners:
            cubes[place] = worker.arena.nodes[node].children[corners.index(place)]
        else:
            want(worker, children, place)
    return find_wanted(worker, cubes)


@kernel
def first_middles(worker: Worker, node: int, level: int, middles: Array[U32]) -> bool:
    """The results of a first round that takes no time."""
    form, nodes = worker.form, worker.arena.nodes
    _clear(middles, form.overlaps)
    for place, children in enumerate(_overlapping(worker, node)):
        want(worker, children, place)
    count, worker.wanted = worker.wanted, 0
    for each in range(count):
        cube, place = worker.children[each * form.children :], worker.places[each]
        if level > form.leaf_level + 2:
            inner = [nodes[cube[c]].children[form.children - 1 - c] for c in range(form.children)]
            want(worker, vector(inner, 32), place)
        elif (leaf := middle_leaf(worker, cube.load(0, form.children), 0)) == STOPPED:
            return False
        else:
            middles[place] = leaf
    return find_wanted(worker, middles)


@kernel
def second_round(worker: Worker, results: Array[U32], cubes: Array[U32]) -> bool:
    form, places = worker.form, _places(worker.form)
    _clear(cubes, form.children)
    for corner in range(form.children if form.dimensions < 3 else runtime(form.children)):
        first = results[table(U8, places)[corner] :]
        want(worker, vector([first[place] for place in places], 32), corner)
    return find_wanted(worker, cubes)


@inline
def joined(worker: Worker, children: Array[U32]) -> int:
    return node_of(worker, vector([children[c] for c in range(worker.form.children)], 32))


@kernel
def padded(worker: Worker, node: int) -> int:
    """The node in the middle of one twice as wide, or STOPPED."""
    count, outer = worker.form.children, worker.frames[0].nodes
    _clear(outer, count)
    for corner in range(runtime(count)):
        own = spread(worker.arena.nodes[node].children[corner], count, 32)
        want(
            worker,
            vector(range(count), 32).compare("==", count - 1 - corner).choose(own, 0),
            corner,
        )
    return joined(worker, outer) if find_wanted(worker, outer) else STOPPED


@kernel
def has_rim(worker: Worker, node: int) -> bool:
    """Whether any cell lies outside the middle half."""
    count, arena = worker.form.children, worker.arena
    for corner in range(runtime(count)):
        occupied = children_of(arena, arena.nodes[node].children[corner]).nonzero_lanes()
        if occupied & ~(1 << count - 1 - corner):
            return True
    return False
