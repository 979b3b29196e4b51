"""Where cells live: the dimensions, and the board if there is one."""

from collections.abc import Iterable
from dataclasses import dataclass

from .._base.errors import BadValueError
from .._base.text import brief, quoted, whole_number
from .._rules import Rule
from .boxes import Box

EDGES = ("infinite", "dead", "wrap")
MAX_DIMENSIONS = 10_000


def axis_name(axis: int) -> str:
    """x, y, z, w, then x5, x6 and so on."""
    return "xyzw"[axis] if axis < 4 else f"x{axis + 1}"


def spell_size(size: Iterable[int]) -> str:
    return "x".join(brief(length).replace(",", "") for length in size)


def dimension_count(value: object) -> int:
    """A number of dimensions, checked against the limit."""
    count = whole_number(value, "The number of dimensions", least=1)
    if count > MAX_DIMENSIONS:
        raise BadValueError(f"{brief(count)} dimensions is past the limit of {MAX_DIMENSIONS:,}.")
    return count


def board_size(size: object) -> tuple[int, ...]:
    if isinstance(size, str) or not isinstance(size, Iterable) or getattr(size, "ndim", 1) != 1:
        raise BadValueError("A size is one number an axis, like (64, 48).")
    return tuple(whole_number(length, "A size", least=1) for length in size)


@dataclass(frozen=True)
class Space:
    """Infinite space, or a board that holds `0 <= x < size[0]`, `0 <= y < size[1]`, ..."""

    dimensions: int
    edges: str = "infinite"
    size: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        if self.edges not in EDGES:
            raise BadValueError(f"Edges are infinite, dead or wrap, not {quoted(str(self.edges))}.")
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

    @property
    def board(self) -> Box | None:
        return None if self.size is None else tuple(map(range, self.size))

    def check_rule(self, rule: Rule) -> None:
        if 0 in rule.birth and self.size is None:
            raise BadValueError(
                f"The rule {rule} has B0, which would fill infinite space at once. "
                "Run it on a board: give a size, or dead or wrap edges."
            )
        # The plane's rules, Life among them, also run on a line.
        neighbours = 3 ** max(self.dimensions, 2) - 1
        if (largest := max(rule.birth | rule.survival, default=0)) > neighbours:
            raise BadValueError(
                f"The rule {quoted(str(rule))} counts {largest} neighbours, but a cell has only "
                f"{3**self.dimensions - 1} in {self.dimensions} dimensions."
            )

    def check_inside(self, bounds: Box | None) -> None:
        if bounds is None or self.size is None:
            return
        for axis, (used, length) in enumerate(zip(bounds, self.size, strict=True)):
            if used.start < 0 or used.stop > length:
                outside = used.start if used.start < 0 else used.stop - 1
                raise BadValueError(
                    f"A live cell at {axis_name(axis)}={brief(outside)} is outside the "
                    f"{spell_size(self.size)} board."
                )
