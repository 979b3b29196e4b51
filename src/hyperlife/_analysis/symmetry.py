"""The names of symmetries, and what they make of a soup or of a whole box.

In 2-D, Catagolue's names give apgsearch's soups. In any dimension, mirrors and swaps are listed.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.text import quoted
from .._space import axis_name

IntegerGrid = NDArray[np.int64]

NONE = "C1"
FLAT_SIZES = {"8x32": (32, 8), "4x64": (64, 4), "2x128": (128, 2), "1x256": (256, 1)}
_SQUARE = (
    "C1 C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4 D8_1 D8_4 "
    "D2_+1_gO1s0 D2_+1_gO1s1 D2_+1_gO1s2"
)
_HEXAGONAL = "C1 C2_1 C2_4 C3_1 C6 D2_x D2_xo D4_x1 D4_x4 D6_1 D6_1o D12"
# Each of these is another soup, turned three ways.
_THREEFOLD = {"C3_1": "C1", "C6": "C2_1", "D6_1": "D2_x", "D6_1o": "D2_xo", "D12": "D2_x"}

# The turns that generate each of Catagolue's groups. A row gives a new coordinate from x and y.
_HALF, _QUARTER, _THIRD = ((-1, 0), (0, -1)), ((0, -1), (1, 0)), ((0, -1), (1, -1))
_MIRROR, _DIAGONAL, _SWAP = ((1, 0), (0, -1)), ((0, -1), (-1, 0)), ((0, 1), (1, 0))
_GENERATORS = {
    "C2": [_HALF],
    "C3": [_THIRD],
    "C4": [_QUARTER],
    "C6": [_THIRD, _HALF],
    "D2+": [_MIRROR],
    "D2x": [_DIAGONAL],
    "D2xo": [_SWAP],
    "D4+": [_MIRROR, _HALF],
    "D4x": [_DIAGONAL, _HALF],
    "D6": [_THIRD, _DIAGONAL],
    "D6o": [_THIRD, _SWAP],
    "D8": [_QUARTER, _MIRROR],
    "D12": [_THIRD, _DIAGONAL, _HALF],
}


class BoxSymmetry(NamedTuple):
    turns: list[IntegerGrid]  # matrices about the box's centre, which generate the group
    # For each cell [..., y, x], the first in reading order that it must equal. It is -1 where a
    # threefold turn leads out of the box.
    leaders: IntegerGrid


class SoupMap(NamedTuple):
    """A soup's places in reading order, from 0. One that is listed twice lives if either does."""

    places: IntegerGrid
    sources: IntegerGrid  # each place's cell of the base box, numbered in reading order


def checked_symmetry(text: object, dimensions: int, *, is_hexagonal: bool) -> str:
    """The symmetry's one spelling."""
    names = [*(_HEXAGONAL if is_hexagonal else _SQUARE).split(), *FLAT_SIZES]
    plain = "".join(str(text).split()).lower()
    for name in names if dimensions == 2 else [NONE]:
        if plain == name.lower():
            return name
    axes = [axis_name(axis) for axis in range(dimensions)]
    items = set()
    for item in (
        [*axes, *(f"x={axis}" for axis in axes[1:])] if plain == "all" else plain.split(",")
    ):
        first, join, second = re.split("([:=]|$)", item, maxsplit=1)
        if first in axes and join == "=" and second in axes and first != second:
            items.add("=".join(sorted((first, second), key=axes.index)))
        elif first in axes and join + second in ("", ":even", ":odd"):
            items.add(f"{first}:{second or 'even'}")
        else:
            known = f"{', '.join(names)}, or " if dimensions == 2 else ""
            raise BadValueError(
                f"{quoted(str(text))} is no symmetry of this grid. Give {known}a list of mirrors "
                f"and swaps of its {dimensions} axes, like x:even,y:odd or x=y; or all."
            )
    if len({item.partition(":")[0] for item in items}) < len(items):
        raise BadValueError(f"The symmetry {quoted(str(text))} has two mirrors on one axis.")
    return ",".join(sorted(items))


def box_symmetry(text: object, size: tuple[int, ...], *, is_hexagonal: bool = False) -> BoxSymmetry:
    """A symmetry of a whole box. A mirror that is not called odd or even takes any length."""
    symmetry = checked_symmetry(text, len(size), is_hexagonal=is_hexagonal)
    if symmetry in FLAT_SIZES or "_g" in symmetry:
        raise BadValueError(f"{symmetry} is a kind of soup, and no symmetry of a box.")
    if symmetry == NONE:
        turns = []
    elif symmetry[0] in "CD":
        turns = _named_turns(symmetry, size)
    else:
        turns = _listed_turns(symmetry, "".join(str(text).split()).lower(), size)
    if symmetry not in _THREEFOLD and any((abs(turn) @ size != size).any() for turn in turns):
        raise BadValueError(f"The symmetry {symmetry} swaps axes, so they need the same length.")
    return BoxSymmetry(turns, _leaders(turns, size))


def _named_turns(symmetry: str, size: tuple[int, ...]) -> list[IntegerGrid]:
    # A name's last number says how many cells meet at the centre, or across the one mirror.
    group, _, suffix = symmetry.partition("_")
    meeting = re.sub(r"\D", "", suffix) or "1" * (symmetry in _THREEFOLD)
    is_one_mirror = symmetry.startswith("D2_+")
    if meeting and int(meeting) != math.prod(2 - side % 2 for side in size[is_one_mirror:]):
        sides = {"1": "odd sides", "2": "one odd side and one even", "4": "even sides"}[meeting]
        height = "an odd height" if meeting == "1" else "an even height"
        raise BadValueError(f"The symmetry {symmetry} needs {height if is_one_mirror else sides}.")
    return list(map(np.array, _GENERATORS[group + re.sub(r"\d", "", suffix)]))


def _listed_turns(symmetry: str, as_given: str, size: tuple[int, ...]) -> list[IntegerGrid]:
    axes = [axis_name(axis) for axis in range(len(size))]
    turns = []
    for item in symmetry.split(","):
        name, join, rest = re.split("([:=])", item)
        axis, turn = axes.index(name), np.eye(len(size), dtype=np.int64)
        if join == "=":
            turn[[axis, axes.index(rest)]] = turn[[axes.index(rest), axis]]
        elif item in as_given.split(",") and rest != ("even", "odd")[size[axis] % 2]:
            raise BadValueError(f"The mirror {item} needs an {rest} length, not {size[axis]}.")
        else:
            turn[axis, axis] = -1
        turns.append(turn)
    return turns


def _leaders(turns: list[IntegerGrid], size: tuple[int, ...]) -> IntegerGrid:
    numbers = np.arange(math.prod(size))
    cells, last = _listed(numbers.reshape(size[::-1]))[:, :-1], np.array(size) - 1
    images = []
    for turn in turns:
        turned = ((2 * cells - last) @ turn.T + last) // 2
        is_inside = ((turned >= 0) & (turned <= last)).all(axis=1)
        images.append(np.where(is_inside, turned @ np.cumprod([1, *size[:-1]]), -1))
    while True:
        before = numbers
        for image in images:
            numbers = np.where(image < 0, -1, np.minimum(numbers, numbers[image]))
        if np.array_equal(numbers, before):
            return numbers.reshape(size[::-1])


def most_copies(symmetry: str) -> int:
    """How many times the base box's volume the soup may have."""
    if symmetry[0] in "CD":
        return 6 if symmetry in _THREEFOLD else min(4, int(symmetry[1]))
    return int(2 ** symmetry.count(":"))


@lru_cache(maxsize=4)
def soup_map(symmetry: str, size: tuple[int, ...], *, is_transposed: bool = False) -> SoupMap:
    base = np.arange(math.prod(size)).reshape(size[::-1])
    if symmetry in FLAT_SIZES or symmetry == NONE:
        table = _listed(base)
    elif symmetry[0] not in "CD":
        table = _listed(_mirrored(base, symmetry))
    else:
        base = _turned_over(base, symmetry) if is_transposed else base
        copies = _copies(base, _THREEFOLD.get(symmetry, symmetry))
        table = np.concatenate([_listed(grid) + np.array([x, y, 0]) for grid, x, y in copies])
        if symmetry in _THREEFOLD:
            table = _threefold(table, symmetry, size[0])
    table = table[np.lexsort(table[:, :-1].T)]
    return SoupMap(table[:, :-1] - table[:, :-1].min(axis=0), table[:, -1])


def _listed(grid: IntegerGrid) -> IntegerGrid:
    """A row for each place: its coordinates, and its source."""
    return np.column_stack([*np.indices(grid.shape).reshape(grid.ndim, -1)[::-1], grid.ravel()])


def _turned_over(base: IntegerGrid, symmetry: str) -> IntegerGrid:
    """Its image in the diagonal from south-west to north-east."""
    if base.shape[0] != base.shape[1]:
        raise BadValueError(f"The symmetry {symmetry} needs a square size.")
    return base[::-1, ::-1].T


def _copies(base: IntegerGrid, symmetry: str) -> Iterator[tuple[IntegerGrid, int, int]]:
    """The parts of one of Catagolue's soups, and where each one's corner is."""
    group, _, axes = symmetry.partition("_")
    height, width = base.shape
    side = base  # what the quarters beside the first one mirror
    if "x" in axes or group in ("C4", "D8"):
        other = _turned_over(base, symmetry)
        is_upper = np.add.outer(range(height), range(width)) < width
        if group == "C4":
            side = other
        else:
            base, side = np.where(is_upper, base, other), np.where(is_upper, other, base)
            side = side if group == "D4" else base
    if axes == "xo":
        yield base[::-1], 0, 1 - height
        return
    if axes in ("", "x"):
        yield base, width // 2, height // 2
        return
    yield base, 0, 0
    if "_g" in axes:  # a gutter of one row, and a skew
        yield base[::-1], int(axes[-1]), -1 - height
    elif group == "D2":
        yield base[::-1], 0, axes.endswith("1") - height
    else:
        right, up = width - axes.endswith("1"), height - (not axes.endswith("4"))
        yield base[::-1, ::-1], right, -up
        if group != "C2":
            yield from ((side[::-1], 0, -up), (side[:, ::-1], right, 0))


def _threefold(table: IntegerGrid, symmetry: str, width: int) -> IntegerGrid:
    x, y, sources = table.T
    x = x - (width - 1)
    turns = [(x, y), (-y, x - y), (y - x, -x)]
    turns += [(-x, -y) for x, y in turns if symmetry == "D12"]
    return np.concatenate([np.column_stack((x, y, sources)) for x, y in turns])


def _mirrored(grid: IntegerGrid, symmetry: str) -> IntegerGrid:
    axes = {axis_name(axis): grid.ndim - 1 - axis for axis in range(grid.ndim)}
    mirrors, swaps = [], []
    for item in symmetry.split(","):
        name, join, rest = re.split("([:=])", item)
        if join == "=":
            swaps.append((axes[name], axes[rest]))
        else:
            mirrors.append(axes[name])
            image = np.flip(grid, axes[name])
            image = np.delete(image, 0, axes[name]) if rest == "odd" else image
            grid = np.concatenate((grid, image), axes[name])
    if any(grid.shape[first] != grid.shape[second] for first, second in swaps):
        raise BadValueError(
            f"The symmetry {symmetry} swaps axes of different lengths. Give those one size, "
            "and the same mirror."
        )
    while True:  # until all the images of a place share one source
        images = [np.flip(grid, axis) for axis in mirrors] + [grid.swapaxes(*s) for s in swaps]
        before = grid
        for image in images:
            grid = np.minimum(grid, image)
        if np.array_equal(grid, before):
            return grid
