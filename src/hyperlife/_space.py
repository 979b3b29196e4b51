"""Where cells live: boxes, axes, and the board if there is one.

A *surface* says how a board's edges are joined. Golly writes it after a rule: `:K40*+1,20`.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ._base.arguments import one_of, whole_number
from ._base.errors import BadValueError
from ._base.text import brief, quoted

Cell = tuple[int, ...]
Box = tuple[range, ...]  # one range an axis, x first

Size = tuple[int | None, ...]  # None is an endless axis

LONGEST_GOLLY_SIDE = 2_000_000_000
_LETTERS = {"dead": "P", "wrap": "T", "klein": "K", "cross": "C", "sphere": "S"}
EDGES = ("infinite", *_LETTERS)
_SIDE = r"([0-9]{1,30})(\*?)([-+][0-9]{1,30})?"

MAX_DIMENSIONS = 10_000
_TWISTED = {"klein": "a Klein bottle", "cross": "a cross-surface", "sphere": "a sphere"}


def lengths(box: Box) -> tuple[int, ...]:
    """The size of a box along each axis. `len` would overflow at 2^63."""
    return tuple(max(0, axis.stop - axis.start) for axis in box)


def volume(box: Box) -> int:
    return math.prod(lengths(box))


def corner(box: Box) -> Cell:
    return tuple(axis.start for axis in box)


def box_at(origin: Iterable[int], size: Iterable[int]) -> Box:
    return tuple(range(start, start + length) for start, length in zip(origin, size, strict=True))


def opposite(offset: Iterable[int]) -> Cell:
    return tuple(-step for step in offset)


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


class Seam(NamedTuple):
    """What happens to x on passing the top or bottom, and to y on passing the left or right."""

    twist: int = 1  # on a Klein bottle, the axis that is reversed
    shift: tuple[int, int] = (0, 0)


PLAIN_SEAM = Seam()


class Surface(NamedTuple):
    edges: str = "infinite"
    size: Size | None = None
    seam: Seam = PLAIN_SEAM

    def __str__(self) -> str:
        """Golly's suffix, with its colon, for two dimensions. The infinite plane has none."""
        if self.size is None:
            return ""
        sides = [
            f"{length or 0}{'*' * (self.edges == 'klein' and axis == self.seam.twist)}"
            + (f"{shift:+}" if shift else "")
            for axis, (length, shift) in enumerate(zip(self.size, self.seam.shift, strict=False))
        ]
        return f":{_LETTERS[self.edges]}{','.join(sides[: 1 if self.edges == 'sphere' else 2])}"


def parse_surface(suffix: str) -> Surface:
    """What follows a rule's colon."""

    def refusal(fault: str) -> BadValueError:
        return BadValueError(f"The board {quoted(':' + suffix)} is not supported: {fault}.")

    match = re.fullmatch(rf"([PTKCS]){_SIDE}(?:,{_SIDE})?", "".join(suffix.upper().split()))
    if not match:
        raise refusal("write it like :P40,20, :T40+1,20, :K40*,20, :C40,20 or :S40")
    edges = next(name for name, letter in _LETTERS.items() if letter == match[1])
    size = (int(match[2]), int(match[5] or match[2]))
    twists = [axis for axis in (0, 1) if match[3 + 3 * axis]]
    shifted = [axis for axis in (0, 1) if match[4 + 3 * axis]]
    twist = twists[0] if twists else PLAIN_SEAM.twist
    if len(twists) > (edges == "klein"):
        raise refusal("only one side of a Klein bottle has a '*'")
    if shifted and not (len(shifted) == 1 if edges == "wrap" else shifted == twists):
        raise refusal("only one side of a torus, or a Klein bottle's twisted side, has a shift")
    if edges == "sphere" and match[5]:
        raise refusal("a sphere has one number")
    if not all(size) and (shifted or edges not in ("dead", "wrap")):
        raise refusal("only :P and :T with no shift can have an endless side")
    if not any(size):
        return Surface()
    shift = [0, 0]
    for axis in shifted:
        by = int(match[4 + 3 * axis])
        shift[axis] = abs(by) % size[axis] * (-1 if by < 0 else 1)
        if edges == "klein":  # all other shifts give one of these two bottles
            shift[axis] = int(shift[axis] != 0 and size[axis] % 2 == 0)
    return Surface(edges, (size[0] or None, size[1] or None), Seam(twist, (shift[0], shift[1])))


def axis_name(axis: int) -> str:
    """x, y, z, w, then x5, x6 and so on."""
    return "xyzw"[axis] if axis < 4 else f"x{axis + 1}"


def spell_size(size: Iterable[int | None]) -> str:
    return "x".join("inf" if n is None else brief(n).replace(",", "") for n in size)


def dimension_count(value: object) -> int:
    """A number of dimensions, checked against the limit."""
    return whole_number(value, "The number of dimensions", least=1, most=MAX_DIMENSIONS)


def board_size(size: object) -> tuple[int, ...]:
    if isinstance(size, str) or not isinstance(size, Iterable) or getattr(size, "ndim", 1) != 1:
        raise BadValueError("A size is one number an axis, like (64, 48).")
    return tuple(whole_number(length, "A size", least=1) for length in size)


def space_size(size: object) -> Size:
    """`board_size`, where None or infinity makes an axis endless."""
    if isinstance(size, list | tuple):
        endless = [n is None or (isinstance(n, float) and n == math.inf) for n in size]
        lengths = board_size([1 if skip else n for n, skip in zip(size, endless, strict=True)])
        return tuple(None if skip else n for n, skip in zip(lengths, endless, strict=True))
    return board_size(size)


@dataclass(frozen=True)
class Space:
    """Infinite space, or one that holds `0 <= x < size[0]`, ... on each axis that has a length.

    A twist, a shift or a sphere joins the edges of x and y. Any further axes then wrap.
    """

    dimensions: int
    edges: str = "infinite"
    size: Size | None = None
    seam: Seam = PLAIN_SEAM

    def __post_init__(self) -> None:
        one_of(self.edges, "Edges", EDGES)
        if self.size is None:
            if self.edges != "infinite":
                raise BadValueError(f"A board with {self.edges} edges needs a size.")
        elif self.edges == "infinite":
            raise BadValueError("Infinite space has no size. Choose dead or wrap edges.")
        elif len(self.size) != self.dimensions:
            raise BadValueError(
                f"The size {spell_size(self.size)} does not fit {self.dimensions} dimensions: "
                "give one number an axis."
            )
        elif self.is_twisted and (self.dimensions < 2 or None in self.size[:2]):
            raise BadValueError(f"A{self.name[1:]} needs a width and a height.")
        elif self.edges == "sphere" and self.size[0] != self.size[1]:
            raise BadValueError(f"A sphere is as wide as it is high, not {spell_size(self.size)}.")

    @property
    def board(self) -> Box | None:
        """None unless every axis is bounded."""
        if self.size is None or None in self.size:
            return None
        return tuple(range(length or 0) for length in self.size)

    @property
    def sides(self) -> Size:
        return self.size or (None,) * self.dimensions

    @property
    def surface(self) -> Surface:
        return Surface(self.edges, self.size, self.seam)

    @property
    def is_twisted(self) -> bool:
        """Whether passing an edge on one axis changes the coordinate on another."""
        return self.edges in _TWISTED or any(self.seam.shift)

    @property
    def is_plain(self) -> bool:
        """Whether it is infinite space, a walled box or an unshifted torus."""
        return self.size is None or not (self.is_twisted or None in self.size)

    @property
    def name(self) -> str:
        """For messages, such as "a Klein bottle"."""
        if self.size is None:
            return "infinite space"
        if self.is_twisted:
            return _TWISTED.get(self.edges, "a shifted torus")
        if None in self.size:
            return "a tube" if self.edges == "wrap" else "a strip"
        return "a torus" if self.edges == "wrap" else "a walled board"

    def frame(self, bounds: Box | None) -> Box:
        """The whole of each bounded axis, and as much of each endless one as the bounds take."""
        used = bounds or (range(0),) * self.dimensions
        return tuple(range(n) if n else axis for n, axis in zip(self.sides, used, strict=True))

    def fold(self, coordinates: Sequence[Any]) -> tuple[list[Any], Any]:
        """The cell that is seen at a place, and whether there is one: past a wall there is none.

        Each coordinate, x first, is an integer, or an array that broadcasts with the others.
        """
        pairs = list(zip(coordinates, self.sides, strict=True))
        if self.edges in ("infinite", "dead"):
            exists: Any = True
            for value, length in pairs:
                if length:
                    exists = exists & (value >= 0) & (value < length)
            return list(coordinates), exists
        if self.is_twisted:
            pairs[:2] = zip(self._untwisted(*coordinates[:2]), self.sides, strict=False)
        return [value % length if length else value for value, length in pairs], True

    def check_inside(self, bounds: Box | None) -> None:
        if bounds is None or self.size is None:
            return
        for axis, (used, length) in enumerate(zip(bounds, self.size, strict=True)):
            if length and (used.start < 0 or used.stop > length):
                outside = used.start if used.start < 0 else used.stop - 1
                raise BadValueError(
                    f"A live cell at {axis_name(axis)}={brief(outside)} is outside the "
                    f"{spell_size(self.size)} board."
                )

    def _untwisted(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Where a place lies on a plain torus of the same size."""
        width, height = self.sides[:2]
        across, down = x // width, y // height  # how many edges were passed
        x_shift, y_shift = self.seam.shift
        if self.edges == "wrap":
            return x + down * x_shift, y + across * y_shift
        if self.edges == "sphere":
            x, y = _reversed(x, across), _reversed(y, down)
            swap = (across + down) % 2 * (y - x)
            return x + swap, y - swap
        if self.edges == "cross":
            return _reversed(x, down), _reversed(y, across)
        if self.seam.twist == 0:
            return _reversed(x, down, x_shift), y
        return x, _reversed(y, across, y_shift)


def _reversed(value: Any, times: Any, shift: int = 0) -> Any:
    """Mirrored so many times, modulo any length."""
    return value - times % 2 * (2 * value + 1 + shift)
