"""Cells, and boxes of them."""

import math
from collections.abc import Iterable

Cell = tuple[int, ...]
Box = tuple[range, ...]  # one range an axis, x first


def lengths(box: Box) -> tuple[int, ...]:
    """The size of a box along each axis. `len` would overflow at 2^63."""
    return tuple(max(0, axis.stop - axis.start) for axis in box)


def volume(box: Box) -> int:
    return math.prod(lengths(box))


def corner(box: Box) -> Cell:
    return tuple(axis.start for axis in box)


def box_at(origin: Iterable[int], size: Iterable[int]) -> Box:
    return tuple(range(start, start + length) for start, length in zip(origin, size, strict=True))


def overlap(first: Box, second: Box) -> Box:
    return tuple(
        range(max(a.start, b.start), min(a.stop, b.stop))
        for a, b in zip(first, second, strict=True)
    )


def hull(first: Box, second: Box) -> Box:
    """The smallest box that holds both."""
    return tuple(
        range(min(a.start, b.start), max(a.stop, b.stop))
        for a, b in zip(first, second, strict=True)
    )


def grown(box: Box, margin: int) -> Box:
    return tuple(range(axis.start - margin, axis.stop + margin) for axis in box)
