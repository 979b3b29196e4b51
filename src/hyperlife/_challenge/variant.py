"""What a game is played under, and all that the challenge refuses to play."""

import math
from dataclasses import dataclass, replace

from .._base.arguments import one_of, whole_number
from .._base.errors import BadValueError
from .._base.text import brief, quoted
from .._engines.light.bitboard import Bitboard, PackedBoard
from .._rules import (
    Rule,
    along_rows,
    check_rule,
    in_form,
    is_life_like,
    is_linear,
    is_spatial,
    surface_of,
    transition_of,
)
from .._space import Space, spell_size

EDGES = ("dead", "wrap")
DIMENSIONS = (2, 3, 4)
_MAX_CELLS_SEEN = 1 << 27


@dataclass(frozen=True)
class Variant:
    rule: Rule
    edges: str
    dimensions: int = 2

    def __post_init__(self) -> None:
        one_of(self.edges, "A challenge board's edges", EDGES)
        allowed = (1,) * is_linear(self.rule) + DIMENSIONS
        if whole_number(self.dimensions, "The number of dimensions") not in allowed:
            raise BadValueError(
                "A challenge board has 2, 3 or 4 dimensions, or 1 under a rule such as Rule 30, "
                f"not {brief(self.dimensions)}."
            )
        transition = transition_of(self.rule)
        if transition.states != 2:
            raise BadValueError(
                f"A challenge board has two states, so {quoted(str(self.rule))} is not supported: "
                f"it is {transition.family} with {transition.states}."
            )
        if surface_of(self.rule) is not None:
            raise BadValueError(
                f"The challenge deals its own boards, so the surface in {quoted(str(self.rule))} "
                "is not supported. Leave it off, and choose dead or wrap edges."
            )
        space = Space(self.dimensions, self.edges, (1,) * self.dimensions)
        check_rule(in_form(self.rule, self.dimensions), space)

    @classmethod
    def of(cls, rule: Rule, edges: str, dimensions: int | None = None) -> "Variant":
        """Unless told otherwise, it has two dimensions, or three for a rule that asks for them."""
        if dimensions is None:
            dimensions = transition_of(rule).dimensions or (3 if is_spatial(rule) else 2)
        return cls(rule, edges, dimensions)

    def board(self, *size: int) -> PackedBoard:
        """A line travels as a board of one row."""
        size += (1,) * (2 - len(size))
        dimensions = 1 if size[1:] == (1,) and is_linear(self.rule) else len(size)
        if dimensions != self.dimensions:
            return replace(self, dimensions=dimensions).board(*size)
        rule = along_rows(self.rule) if dimensions == 1 else self.rule
        transition, wrap = transition_of(rule), self.edges == "wrap"
        if len(size) == 2 and is_life_like(transition):
            return Bitboard(size[0], size[1], rule, wrap=wrap)
        self.check_size(size)
        from .array_board import ArrayBoard

        return ArrayBoard(size, transition, wrap=wrap)

    def check_size(self, size: tuple[int, ...]) -> None:
        reach = transition_of(self.rule).neighbourhood.range
        if math.prod(length + 2 * reach for length in size) > _MAX_CELLS_SEEN:
            raise BadValueError(
                f"A {spell_size(size)} board with a range of {reach} around it is past the limit "
                "of 2^27 cells."
            )
