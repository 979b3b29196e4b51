"""The patterns that become a given one."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from .._api.pattern import Pattern
from .._api.universe import Universe, inside
from .._base.arguments import whole_number
from .._base.errors import BadValueError
from .._cells import States
from .._rules import Rule
from .._space import box_at, corner, grown, lengths
from .problem import Builder, SearchProblem
from .question import (
    MOST_GENERATIONS,
    Places,
    SearchQuestion,
    check_searchable,
    from_dead_background,
    offsets_of,
)
from .solutions import SearchOptions, Solutions


def predecessors(
    source: str | Pattern | Universe | ArrayLike,
    generations: int = 1,
    *,
    margin: int | None = None,
    free: bool = False,
    dimensions: int | None = None,
    rule: Rule | str | None = None,
    size: Sequence[int | None] | None = None,
    edges: str | None = None,
    engine: str = "auto",
    **options: Unpack[SearchOptions],
) -> Solutions:
    """The patterns that become `source` after so many generations, in its own coordinates.

    A board is searched whole. Along endless axes, all earlier generations lie within `margin` of
    the source's bounds. With `free`, only the cells within `margin` of those bounds must match,
    so no solution proves a Garden of Eden. The source and its keywords are those of `Universe`.
    """
    universe = Universe(
        source,
        dimensions=dimensions,
        rule=rule,
        size=size,
        edges=edges,
        engine=engine,
    )
    generations = whole_number(generations, "The number of generations", 1, MOST_GENERATIONS)
    if margin is None:
        margin = 0 if free else generations + 1
    elif inside(universe).settings.space.board and not free:
        raise BadValueError("A board is searched whole, so it takes no margin.")
    margin = whole_number(margin, "The margin", least=0)
    return Solutions(Predecessors(universe, generations, margin, bool(free)), **options)


class Predecessors(SearchQuestion):
    def __init__(self, target: Universe, generations: int, margin: int, is_free: bool) -> None:
        document, space = inside(target).document(), inside(target).settings.space
        check_searchable(target.rule, space.dimensions)
        bounds = document.cells.bounds
        if bounds is None and (is_free or not space.board):
            raise BadValueError(
                "The pattern has no cells, and so no bounds to search around. "
                "An empty board can be searched whole."
            )
        if document.background and not is_free:
            raise BadValueError("A pattern on a live background has only free predecessors.")
        reach = margin + generations * is_free
        box = space.frame(bounds and grown(bounds, reach))
        super().__init__(target.rule, space, corner(box), lengths(box), generations)
        self._is_free = is_free
        window = document.cells.state_window(box_at(self.origin, self.size))
        self._target = window.reshape(self.size[::-1]).T ^ np.uint8(document.background)
        if is_free:
            assert bounds
            self._transitions = [self.transition] * generations
            self._matched = tuple(
                slice(max(0, axis.start - margin - start), axis.stop + margin - start)
                for axis, start in zip(bounds, self.origin, strict=True)
            )
        else:
            self._transitions = from_dead_background(self.rule, space, generations)

    def problem(self, *, wants_all: bool, any_phase: bool) -> SearchProblem:
        builder, after = Builder(), self.codes[self._target]
        sweep = self.sweep(self.size, np.zeros(len(self.size), int), is_slanted=False)
        if self._is_free:
            places = (
                self.places().reshape(*self.size, -1)[self._matched].reshape(-1, len(self.size))
            )
        else:
            places = self.places([side is None for side in self.space.sides])
        for number in reversed(range(self.generations)):
            causes = self._causes(places) if self._is_free else self.places()
            before = self.generation(builder, sweep, number, causes)
            self.step(builder, self._transitions[number], before, places, self.seen(after, places))
            after, places = before, causes if self._is_free else places
        return self.finished(builder, sweep, after)

    def holds(self, states: States) -> bool:
        for transition in self._transitions:
            states, with_rim = self.advanced(states, transition)
            if not self._is_free and np.count_nonzero(states) != np.count_nonzero(with_rim):
                return False
        matches = states == self._target
        return bool((matches[:, *self._matched] if self._is_free else matches).all())

    def share_of_sat(self, *, is_counting: bool) -> float:
        return 0.25 if is_counting else 0.9

    def _causes(self, places: Places) -> Places:
        """The cells that decide those at these places."""
        cells = self.places()
        offsets = offsets_of(self.transition, len(self.size), only_neighbours=True)
        numbers = np.arange(1, len(cells) + 1).reshape(*self.size, 1)
        seen = np.unique(self.seen(numbers, places[:, None] + [0 * offsets[0], *offsets]))
        found: Places = cells[seen[seen > 0] - 1]
        return found
