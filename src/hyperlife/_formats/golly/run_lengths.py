"""Run-length text to cells, in any dimension: the body of every kind of RLE."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import brief
from ..._cells import MAX_LISTED, Bitmap, CellList, Cells, from_listed, from_planes
from ..._cells.base import narrowed, words_shape
from ..._space import Box, Cell, corner, hull, lengths
from ..._text.lines import Source
from .tokens import LIVE, Alphabet, RunNumbers, tokens_in

# Small enough that every array of a chunk stays in the cache.
_CHUNK = 2**16
# Long files may pass the limit on listed cells, because their length bounds the work.
_CELLS_A_CHARACTER = 8


@dataclass(frozen=True)
class _Runs:
    """Live runs in reading order. Each of `rows` owns the next `shares` of them, at least one."""

    rows: RunNumbers  # [row, axis], from y on
    shares: RunNumbers
    stops: RunNumbers  # the x after each run
    sizes: RunNumbers
    states: RunNumbers | None  # None if all are 1


def parse(source: Source, start: int, stop: int, alphabet: Alphabet) -> tuple[Cells, Cell]:
    """The cells that a stretch of text spells, counted from its corner, and where it ended."""
    dimensions = 1 + len(alphabet.breaks)
    cursor: Cell = (0,) * dimensions
    found: list[_Runs] = []
    bounds: Box | None = None
    population = held = 0
    limit = max(MAX_LISTED, _CELLS_A_CHARACTER * (stop - start))
    memory = Memory()
    for tags, counts, states in tokens_in(source, start, stop, alphabet, _CHUNK):
        if (farthest := max(cursor)) >= 2**59:
            counts = counts.astype(object)
        runs, cursor = _locate(tags, counts, states, cursor)
        if runs is None:
            continue
        population += int(runs.sizes.sum())
        if population > limit:
            raise BadValueError(
                f"{source.origin} has runs of {brief(population)} cells or more, "
                "past the limit of 10^8."
            )
        box = _bounds(runs)
        bounds = hull(bounds or box, box)
        found.append(replace(runs, stops=_small(runs.stops), sizes=_small(runs.sizes)))
        held += runs.rows.nbytes + len(runs.sizes) * (8 + max(farthest, *cursor).bit_length() // 4)
        memory.require(held, f"Reading {source.origin}")
    if bounds is None:
        return CellList.empty(dimensions), cursor
    as_bits = 8 * math.prod(words_shape(lengths(bounds)))
    farthest = max(axis.stop for axis in bounds)
    as_list = population * dimensions * (8 if farthest < 2**60 else 40 + farthest.bit_length() // 7)
    top = max(1 if runs.states is None else int(runs.states.max()) for runs in found)
    copies = 1 + top.bit_length() * (top > 1)
    memory.require(held + copies * min(as_bits, 3 * as_list), f"Reading {source.origin}")
    occupied = _bitmap(found, bounds) if as_bits <= as_list else _listed(found)
    return occupied if top == 1 else _with_states(occupied, found, top), cursor


def _locate(
    tags: RunNumbers, counts: RunNumbers, states: RunNumbers | None, cursor: Cell
) -> tuple[_Runs | None, Cell]:
    """The live runs among tokens that start at `cursor`, and the cursor after them."""
    breaks = np.flatnonzero(tags > LIVE)
    live = np.flatnonzero(tags == LIVE)
    axes, moves = tags[breaks] - LIVE, counts[breaks]
    rows = np.empty((1 + len(breaks), len(cursor) - 1), counts.dtype)
    rows[0] = cursor[1:]
    for axis in range(1, len(cursor)):
        total = cursor[axis] + np.cumsum(moves * (axes == axis))
        rows[1:, axis - 1] = total - np.maximum.accumulate(total * (axes > axis))
    # The counts of breaks add to `travelled` too, but each row's own start takes them off again.
    travelled = np.cumsum(counts)
    row_starts = np.concatenate([np.array([-cursor[0]], counts.dtype), travelled[breaks]])
    cursor = (int(travelled[-1] - row_starts[-1]), *rows[-1].tolist())
    if not len(live):
        return None, cursor
    shares = np.diff(live.searchsorted(breaks), prepend=0, append=len(live))
    stops = travelled.take(live) - np.repeat(row_starts, shares)
    used = shares > 0
    states = None if states is None else states.take(live)
    return _Runs(rows[used], shares[used], stops, counts.take(live), states), cursor


def _bounds(runs: _Runs) -> Box:
    last = np.cumsum(runs.shares) - 1
    first = last - (runs.shares - 1)
    x = range(int((runs.stops[first] - runs.sizes[first]).min()), int(runs.stops[last].max()))
    return (x, *(range(int(column.min()), int(column.max()) + 1) for column in runs.rows.T))


def _small(numbers: RunNumbers) -> RunNumbers:
    """The same positive numbers in the smallest type that adds safely to int64."""
    return numbers.astype(np.min_scalar_type(-1 - int(numbers.max())))


def _with_states(occupied: Cells, found: list[_Runs], top: int) -> Cells:
    each = [np.ones(len(r.sizes), np.uint8) if r.states is None else r.states for r in found]
    if isinstance(occupied, CellList):
        sizes = np.concatenate([runs.sizes for runs in found]).astype(np.int64)
        return from_listed(occupied.coordinates(), np.repeat(np.concatenate(each), sizes))
    assert occupied.bounds is not None
    planes = []
    for bit in range(top.bit_length()):
        # A run that lacks the bit shrinks to nothing.
        pairs = zip(found, each, strict=True)
        kept = [
            replace(runs, sizes=runs.sizes * (states >> bit & 1 != 0)) for runs, states in pairs
        ]
        planes.append(_bitmap(kept, occupied.bounds))
    return from_planes(planes, occupied)


def _bitmap(found: list[_Runs], bounds: Box) -> Bitmap:
    """A run's bits are 2^stop - 2^start, with the borrow passed through the words between."""
    shape = words_shape(lengths(bounds))
    words = np.zeros(math.prod(shape) + 1, np.int64)
    wide = max(axis.stop for axis in bounds) >= 2**60
    left, *others = corner(bounds)
    for runs in found:
        rows = runs.rows.astype(object if wide else np.int64) - np.array(others, object)
        firsts = 64 * shape[-1] * np.ravel_multi_index(rows.astype(np.int64).T[::-1], shape[:-1])
        stops = (runs.stops.astype(object if wide else np.int64) - left).astype(
            np.int64, copy=False
        )
        stops += np.repeat(firsts, runs.shares)
        starts = stops - runs.sizes
        first, last = starts >> 6, stops >> 6
        np.add.at(words, last, 1 << (stops & 63))
        np.subtract.at(words, first, 1 << (starts & 63))
        long = np.flatnonzero(first != last)
        words[_spans(first[long] + 1, last[long] - first[long])] -= 1
    return Bitmap(words[:-1].view(np.uint64).reshape(shape), corner(bounds))


def _spans(starts: RunNumbers, sizes: RunNumbers) -> RunNumbers:
    """`range(start, start + size)` for each pair, end to end."""
    ends = np.cumsum(sizes)
    numbers: RunNumbers = np.repeat(starts - (ends - sizes), sizes) + np.arange(sizes.sum())
    return numbers


def _listed(found: list[_Runs]) -> CellList:
    """A cell's x is its index, plus an amount that is the same throughout its run."""
    sizes = np.concatenate([runs.sizes for runs in found]).astype(np.int64)
    x = np.concatenate([runs.stops for runs in found]) - np.cumsum(sizes)
    others = np.concatenate([np.repeat(runs.rows, runs.shares, axis=0) for runs in found])
    cells = np.repeat(narrowed(np.column_stack([x, others])), sizes, axis=0)
    for start in range(0, len(cells), _CHUNK):
        part = cells[start : start + _CHUNK, 0]
        part += np.arange(start, start + len(part))
    return CellList(narrowed(cells))
