"""The pieces of a pattern: groups of cells that lie near each other, and copies of a given one.

Both are found in any dimension, however far apart the cells are.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from operator import and_, or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.machine import Memory
from .._space import Box, corner, lengths, opposite, volume
from .algebra import (
    FEW,
    combine,
    is_listed,
    packed_in,
    parts_of,
    put_back,
    suits_bitmap,
    tree_axes,
    tree_in,
    without,
)
from .base import CellList, Cells, Coordinates, Keys, extent_of, index_of, narrowed, translated
from .bitmap import Bitmap
from .blocks import LeafLayout
from .editing import crop, difference, from_parts, intersection, union
from .field import by_state, from_listed
from .placed import place

Indices = NDArray[np.intp]

_MOST_REACH_BY_PAIRS = 2
_COMPARED_AT_ONCE = 2**18  # coordinates
_SCATTER = 7919  # a stride that spreads the first comparisons over a block
# With more long axes than this, a cell has too many neighbours to try each on a bitmap.
_MOST_AXES = 6
# One pass over all the cells costs at least as much as looking at this many places in turn.
_PLACES_A_PASS = 4


def components(cells: Cells, reach: int) -> Iterator[Cells]:
    """The groups that hops within reach join, in the reading order of their first cells."""
    rows = cells.coordinates()
    _, first, group = np.unique(labels_of(rows, reach), return_index=True, return_inverse=True)
    order = first[group].argsort(kind="stable")
    cuts = [*np.flatnonzero(np.diff(first[group[order]], prepend=-1)).tolist(), len(rows)]
    rows, states = rows[order], cells.listed_states()[order]
    for start, stop in pairwise(cuts):
        if cells.top_state > 1:
            yield from_listed(rows[start:stop], states[start:stop])
        else:
            yield CellList(narrowed(rows[start:stop]) if rows.dtype == object else rows[start:stop])


def _neighbour_counts(rows: Coordinates) -> Indices:
    """For each of some distinct cells, how many of the others touch it."""
    places, firsts, seconds = _near_pairs(rows, 1)
    counts: Indices = np.bincount(np.concatenate([firsts, seconds]))[places] - 2
    return counts


def labels_of(rows: Coordinates, reach: int) -> Indices:
    """A number for each row, shared by all that a chain of hops within reach leads to."""
    if reach > _MOST_REACH_BY_PAIRS and len(rows):
        return _labels_by_blocks(rows, reach)
    places, firsts, seconds = _near_pairs(rows, reach)
    return _joined(np.arange(places.max(initial=0) + 1), firsts, seconds)[places]


def _labels_by_blocks(rows: Coordinates, reach: int) -> Indices:
    """`labels_of` in memory that does not grow with the reach.

    The cells of a block of side `reach + 1` are all within reach of each other, and can reach only
    the blocks that touch it. Two such blocks are compared, a few pairs of cells at a time, until
    they are joined, directly or through others.
    """
    rows = np.stack([_closed(column, reach) for column in rows.T], axis=1)
    blocks, firsts, seconds = _near_pairs(rows // (reach + 1), 1)
    cells, starts = _row_ends(rows, blocks)
    counts = np.diff(starts, append=len(cells))
    for low, high in zip(
        np.minimum.reduceat(cells, starts).T, np.maximum.reduceat(cells, starts).T, strict=True
    ):
        gaps = np.maximum(low[firsts] - high[seconds], low[seconds] - high[firsts])
        firsts, seconds = firsts[gaps <= reach], seconds[gaps <= reach]
    labels, done = np.arange(len(starts)), 0
    while True:
        is_open = (labels[firsts] != labels[seconds]) & (counts[firsts] * counts[seconds] > done)
        firsts, seconds = firsts[is_open], seconds[is_open]
        if not len(firsts):
            return labels[blocks]
        batch = max(1, min(done, _COMPARED_AT_ONCE // (len(firsts) * rows.shape[1])))
        turns, theirs = np.divmod(np.arange(done, done + batch)[:, None], counts[seconds])
        ours = starts[firsts] + (turns + _SCATTER * theirs) % counts[firsts]
        meet = np.ones(ours.shape, np.bool_)
        for column in cells.T:
            meet &= abs(column[ours] - column[starts[seconds] + theirs]) <= reach
        met = meet.any(axis=0)
        labels, done = _joined(labels, firsts[met], seconds[met]), done + batch


def _row_ends(rows: Coordinates, blocks: Indices) -> tuple[Coordinates, Indices]:
    """Block by block, the first and last cell of each row; and where each block's cells start.

    Whatever a cell reaches in another block, an end of its row reaches too.
    """
    order = np.lexsort([*rows.T, blocks])
    rows, blocks = rows[order], blocks[order]
    cuts = np.diff(blocks).astype(np.bool_) | np.diff(rows[:, 1:], axis=0).any(axis=1)
    is_end = np.append(True, cuts) | np.append(cuts, True)
    return rows[is_end], np.flatnonzero(np.diff(blocks[is_end], prepend=-1))


def _joined(labels: Indices, firsts: Indices, seconds: Indices) -> Indices:
    """The labels with each pair's groups merged. A label is the lowest number in its group."""
    while True:
        firsts, seconds = labels[firsts], labels[seconds]
        differ = firsts != seconds
        firsts, seconds = firsts[differ], seconds[differ]
        if not len(firsts):
            return labels
        np.minimum.at(labels, np.maximum(firsts, seconds), np.minimum(firsts, seconds))
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped


def _near_pairs(rows: Coordinates, reach: int) -> tuple[Indices, Indices, Indices]:
    """A number for each distinct cell, and the pairs of those within reach on every axis.

    Each pair comes once, lower number first, and each cell is paired with itself.

    Pairs that are near on the axes so far are refined one axis at a time, so the work follows the
    pairs that exist, not the 3^d or more that might.
    """
    places = np.zeros(len(rows), np.intp)
    firsts = seconds = np.zeros(1, np.intp)
    for column in rows.T:
        if not len(column) or (column == column[0]).all():
            continue
        closed = _closed(column, reach) + reach
        width = closed.max() + reach + 1
        keys, places = np.unique(places * width + closed, return_inverse=True)
        pairs, children = _spans(keys, firsts * width, firsts * width + width)
        wanted = seconds[pairs] * width + keys[children] % width
        owners, seconds = _spans(keys, wanted - reach, wanted + reach + 1)
        firsts = children[owners]
        firsts, seconds = firsts[firsts <= seconds], seconds[firsts <= seconds]
    return places, firsts, seconds


def _closed(column: Coordinates, reach: int) -> Indices:
    """Coordinates from 0, with each gap past the reach narrowed, so that they are small numbers."""
    values, ranks = np.unique(column, return_inverse=True)
    gaps = np.minimum(np.diff(values), reach + 1).astype(np.intp)
    return np.append(0, gaps.cumsum())[ranks]


def _spans(keys: NDArray[Any], starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """For every key within each range: the range's index, and the key's."""
    first = keys.searchsorted(starts)
    counts = keys.searchsorted(stops) - first
    Memory().require(64 * int(counts.sum()), "Finding the cells that lie near each other")
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (first - (counts.cumsum() - counts))[owners]


class _Test(NamedTuple):
    """The plane must have all of the offsets from a shift, or none. They lie close together."""

    plane: Cells
    offsets: Coordinates
    present: bool


def find(cells: Cells, piece: Cells, isolated: bool) -> Cells:
    """The shifts that put a piece on cells in the same states, with no others touching if asked."""
    assert piece.bounds is not None
    room = _shifts_that_fit(piece.bounds, cells.bounds) if cells.bounds else ()
    if not room or not volume(room) or piece.top_state > cells.top_state:
        return CellList.empty(piece.dimensions)
    assert cells.bounds is not None
    long_axes = [length > 1 for length in lengths(cells.bounds)]
    if sum(long_axes) > _MOST_AXES or _form_for(cells.occupied, cells.bounds) == "list":
        return _find_listed(cells, piece, isolated, room)

    rows = piece.coordinates()
    halo: Cells = CellList.empty(piece.dimensions)
    if isolated:
        steps = np.array(list(product(*((-1, 0, 1) if long else (0,) for long in long_axes))))
        halo = difference(_sums(rows, steps), piece)
    tests = _tests(cells.occupied, rows, True) + _tests(cells.occupied, halo.coordinates(), False)
    if cells.top_state > 1:
        states = piece.listed_states()
        for (bit, plane), present in product(enumerate(cells.bit_planes), (True, False)):
            tests += _tests(plane, rows[(states >> bit & 1) == present], present)

    found = _gathered(tests[0].plane, tests[0].offsets, np.bitwise_and)
    for done, test in enumerate(tests[1:], 1):
        if found.population <= _PLACES_A_PASS * (len(tests) - done - 1):
            return _verified(found, cells, piece, union(piece.occupied, halo))
        hits = _gathered(
            test.plane, test.offsets, np.bitwise_and if test.present else np.bitwise_or
        )
        found = combine(found, hits, and_ if test.present else without)
    return found


def replace(cells: Cells, old: Cells, new: Cells, isolated: bool) -> Cells:
    """Every copy of `old` taken out, and `new` put in at the same shifts."""
    shifts = find(cells, old, isolated)
    if shifts.bounds is None:
        return cells
    return union(_stamped(new, shifts), difference(cells, _stamped(old.occupied, shifts)))


def _tests(plane: Cells, offsets: Coordinates, present: bool) -> list[_Test]:
    parts = (plane,) if present else parts_of(plane)
    return [_Test(part, clump, present) for part in parts for clump in _clumps(offsets, part)]


def _stamped(piece: Cells, shifts: Cells) -> Cells:
    """A copy of the piece at each shift. Where copies overlap, the highest state holds."""
    if shifts.population == 1:
        return place(piece, tuple(shifts.coordinates()[0].tolist()))
    covered: Cells = CellList.empty(shifts.dimensions)
    parts = []
    for state, part in reversed(list(by_state(piece))):
        copies = _copies(part, shifts)
        parts.append((state, combine(copies, covered, without)))
        covered = combine(covered, copies, or_)
    return from_parts(parts, shifts.dimensions)


def _copies(first: Cells, second: Cells) -> Cells:
    """Each cell of one plus each cell of the other. Only the smaller is listed, if one will do."""
    few, many = sorted((first, second), key=lambda cells: cells.population)
    assert many.bounds is not None
    if _form_for(many, many.bounds) == "list":
        return _sums(few.coordinates(), many.coordinates())
    copies: Cells = CellList.empty(many.dimensions)
    for test in _tests(many, -few.coordinates(), False):
        copies = combine(copies, _gathered(test.plane, test.offsets, np.bitwise_or), or_)
    return copies


def _sums(first: Coordinates, second: Coordinates) -> CellList:
    Memory().require(32 * len(first) * second.size, "Editing the pattern")
    return CellList.of((first[:, None] + second).reshape(-1, first.shape[1]))


def _shifts_that_fit(piece: Box, whole: Box) -> Box:
    pairs = zip(piece, whole, strict=True)
    return tuple(range(big.start - small.start, big.stop - small.stop + 1) for small, big in pairs)


def _form_for(cells: Cells, bounds: Box) -> str:
    axes = tree_axes(bounds, cells)
    if cells.is_tree and axes:
        return "tree"
    if len(parts_of(cells)) > 1:
        return "parts"
    if cells.population > FEW and suits_bitmap(bounds, cells.population):
        return "bitmap"
    return "tree" if axes == 2 and cells.population > FEW and not is_listed(cells) else "list"


def _clumps(offsets: Coordinates, cells: Cells) -> Iterator[Coordinates]:
    """The offsets in groups, the largest first: no wider than a leaf, nor deeper than the cells."""
    if len(offsets):
        box = cells.bounds or extent_of(offsets)
        side = LeafLayout.plain(tree_axes(box, cells) if cells.is_tree else 2).side
        sides = np.array([min(length, side) for length in lengths(box)])
        squares = narrowed(translated(offsets, opposite(corner(extent_of(offsets)))) // sides)
        keys = Keys(extent_of(squares)).encode(squares)
        order = keys.argsort(kind="stable")
        cuts = np.flatnonzero(np.diff(keys[order])) + 1
        yield from sorted(np.split(offsets[order], cuts), key=len, reverse=True)


def _gathered(cells: Cells, offsets: Coordinates, merge: np.ufunc) -> Cells:
    """The places from which all (AND) or any (OR) of a clump of offsets lead to a cell."""
    if cells.bounds is None:
        return cells
    back = opposite(corner(extent_of(offsets)))
    steps = translated(offsets, back).astype(np.int64)
    form = _form_for(cells, cells.bounds)
    if form == "tree":
        axes = tree_axes(cells.bounds, cells)
        tree = tree_in(cells, axes).gathered(steps[:, :axes].tolist(), merge)
        return place(put_back(tree, cells.bounds), back)
    if form == "bitmap":
        return place(_gathered_bitmap(cells, cells.bounds, steps.tolist(), merge), back)
    gathered = place(cells, opposite(offsets[0].tolist()))
    for offset in offsets[1:].tolist():
        operation = and_ if merge is np.bitwise_and else or_
        gathered = combine(gathered, place(cells, opposite(offset)), operation)
    return gathered


def _gathered_bitmap(cells: Cells, bounds: Box, steps: list[list[int]], merge: np.ufunc) -> Bitmap:
    reach = list(map(max, zip(*steps, strict=True)))
    box = tuple(range(a.start - most, a.stop) for a, most in zip(bounds, reach, strict=True))
    padded = tuple(range(a.start, a.stop + most) for a, most in zip(box, reach, strict=True))
    source = Bitmap(packed_in(cells, bounds), corner(bounds))
    words = None
    for x in sorted({step[0] for step in steps}):
        moved = packed_in(source, (range(box[0].start + x, box[0].stop + x), *padded[1:]))
        for step in (step for step in steps if step[0] == x):
            window = tuple(range(a.start + s, a.stop + s) for a, s in zip(box, step, strict=True))
            part = moved[index_of(window, padded)[:-1]]
            words = part.copy() if words is None else merge(words, part, out=words)
    assert words is not None
    return Bitmap(words, corner(box))


def _verified(shifts: Cells, cells: Cells, piece: Cells, region: Cells) -> CellList:
    """Those of a few shifts at which the cells in the region are just the piece."""
    assert region.bounds is not None
    rows = shifts.coordinates()
    near = (crop(place(cells, opposite(shift)), region.bounds) for shift in rows.tolist())
    kept = np.array([intersection(part, region).same_as(piece) for part in near], np.bool_)
    return CellList(narrowed(rows[kept]))


def _find_listed(cells: Cells, piece: Cells, isolated: bool, room: Box) -> CellList:
    """A copy is isolated if each of its cells has only as many neighbours as in the piece."""
    assert cells.bounds is not None
    rows, wanted = cells.coordinates(), piece.coordinates()
    marks, wanted_marks = (part.listed_states().astype(np.int64) for part in (cells, piece))
    if isolated:
        marks += 256 * _neighbour_counts(rows)
        wanted_marks += 256 * _neighbour_counts(wanted)
    keys = Keys(cells.bounds)
    ordered = keys.encode(rows)
    shifts = crop(CellList(translated(rows, opposite(wanted[0].tolist()))), room).coordinates()
    # While the piece stays in the bounds, moving it adds the same number to each of its keys.
    steps = keys.encode(translated(wanted, corner(room)))
    anchors = keys.encode(translated(shifts, tuple(wanted[0].tolist())))
    for step, mark in zip(steps - steps[0], wanted_marks, strict=True):
        at = np.minimum(ordered.searchsorted(anchors + step), len(ordered) - 1)
        anchors = anchors[(ordered[at] == anchors + step) & (marks[at] == mark)]
    return CellList(translated(keys.decode(anchors), opposite(wanted[0].tolist())))
