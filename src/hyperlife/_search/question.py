"""What the questions share: generations of variables, and the rule that ties each to the next."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.text import brief, counted, quoted
from .._cells import States
from .._rules import Counts, Rule, Transition, transition_of
from .._rules.marked import WALL, marked
from .._space import Cell, Space
from .._stencils import has_stencil
from .problem import (
    FALSE,
    Builder,
    CountConstraint,
    SearchProblem,
    TableConstraint,
    Truths,
    VariableArray,
)

Places = NDArray[np.int64]  # a row of coordinates for each, x first

# By dimensions: the most cells times generations, counting a rim of one cell around the box.
MOST_CELLS = {1: 100_000, 2: 100_000, 3: 30_000, 4: 10_000}
MOST_GENERATIONS = 1000
_WIDEST_TABLE = 10
_SLANT, _SLANT_ALONG_A_SHIP = 3, 6  # cells of a row that come before the first of the next
# A cell has a variable for each bit of its state's code. These two columns mean the same in all.
LIVE, OCCUPIED = 0, -1


class SweepOrder(NamedTuple):
    """The order in which backtracking takes cells: by the weighted sum of their coordinates."""

    axis: int  # the slowest
    weights: Places
    shift: Places  # the coordinates move with a ship, and start from its front


class SearchQuestion(ABC):
    """The patterns asked for lie in a box of `size` at `origin`, and run for `generations`.

    Arrays of states are `[pattern, x, y, ...]` over that box.
    """

    def __init__(
        self, rule: Rule, space: Space, origin: Cell, size: Cell, generations: int
    ) -> None:
        self.rule, self.space, self.origin, self.size = rule, space, origin, size
        self.generations = generations
        self.transition = transition_of(rule)
        self.codes = _codes(self.transition.states, self.transition.has_trails)
        cells = math.prod(side + 2 for side in size) * generations * self.codes.shape[1]
        if cells > (most := MOST_CELLS[len(size)]):
            bits = " times the bits of a state" * (self.codes.shape[1] > 1)
            raise BadValueError(
                f"The search is past the limit of {most:,} cells in {len(size)}-D: the box with a "
                f"rim of one cell, times the generations{bits}, is {brief(cells)}."
            )

    @abstractmethod
    def problem(self, *, wants_all: bool, any_phase: bool) -> SearchProblem:
        """Unless all solutions are wanted, it may leave out copies, and perhaps other phases."""

    @abstractmethod
    def holds(self, states: States) -> bool:
        """Whether all these patterns are solutions. It runs them, and knows no constraint."""

    @abstractmethod
    def share_of_sat(self, *, is_counting: bool) -> float:
        """Of the effort. Backtracking has the rest."""

    def narrower(self) -> Iterator["SearchQuestion"]:
        """Far easier questions over the same box, whose solutions answer this one too."""
        return iter(())

    def states_of(self, answers: list[bytes]) -> States:
        """The patterns with these values of `SearchProblem.answer`."""
        weights = 1 << np.arange(self.codes.shape[1])
        states = np.zeros(2 * weights[-1], np.uint8)
        states[self.codes @ weights] = range(len(self.codes))
        values = np.frombuffer(b"".join(answers), np.uint8).reshape(len(answers), *self.size, -1)
        found: States = states[values @ weights]
        return found

    def advanced(self, states: States, transition: Transition) -> tuple[States, States]:
        """The next generation in the box, and with the rim that it has along endless axes."""
        rims = [int(side is None) for side in self.space.sides]
        around = self.places([rim + 1 for rim in rims])
        shape = [side + 2 * rim + 2 for side, rim in zip(self.size, rims, strict=True)]
        blocks = self.seen(np.moveaxis(states, 0, -1), around).reshape(*shape, -1)
        after = np.moveaxis(transition.apply(np.ascontiguousarray(blocks.T), len(shape)).T, -1, 0)
        return after[:, *(slice(1, -1) if rim else slice(None) for rim in rims)], after

    def places(self, rims: Sequence[int] | None = None) -> Places:
        """Those of the box, and of a rim so wide along each axis."""
        rim: Places = np.array(rims or [0])
        return np.argwhere(np.ones(self.size + 2 * rim)) - rim

    def seen(self, box: NDArray[Any], places: Places) -> NDArray[Any]:
        """What an array `[x, y, ..., column]` over the box shows at places. Outside it is 0."""
        folded, _ = self.space.fold(list(np.moveaxis(places, -1, 0)))
        cells = np.stack(folded, -1)
        is_inside = ((cells >= 0) & (cells < self.size)).all(-1, keepdims=True)
        found: NDArray[Any] = box[*np.moveaxis(cells * is_inside, -1, 0)] * is_inside
        return found

    def generation(
        self, builder: Builder, sweep: SweepOrder, number: int, places: Places
    ) -> VariableArray:
        """New variables `[x, y, ..., column]` for the cells at these places. The rest are dead."""
        cells = np.full((*self.size, self.codes.shape[1]), FALSE)
        ranks = self.ranks(sweep, number, places)[:, None]
        cells[*places.T] = builder.variables(ranks.repeat(self.codes.shape[1], axis=1))
        return cells

    def ranks(self, sweep: SweepOrder, number: int, places: Places) -> NDArray[np.int64]:
        """Of a generation's cells. Those of one place in all generations go together."""
        swept = np.where(sweep.shift > 0, np.array(self.size) - 1 - places, places)
        moved = swept * self.generations + number * abs(sweep.shift)
        return np.array(moved @ sweep.weights * self.generations + number)

    def sweep(self, lengths: Sequence[float], shift: Places, *, is_slanted: bool) -> SweepOrder:
        """Along the longest axis. A slant meets conflicts sooner, but widens the frontiers."""
        axes = sorted(range(len(lengths)), key=lambda axis: (lengths[axis], axis))
        weights = np.empty(len(axes), np.int64)
        weights[axes] = np.cumprod([1, *(self.size[axis] for axis in axes[:-1])])
        if is_slanted and len(axes) == 2:
            weights = np.minimum(weights, _SLANT_ALONG_A_SHIP if shift[axes[-1]] else _SLANT)
        return SweepOrder(axes[-1], weights, shift)

    def step(
        self,
        builder: Builder,
        transition: Transition,
        before: VariableArray,
        places: Places,
        after: VariableArray,
    ) -> None:
        """Require that a generation gives the rows of `after` at these places."""
        cells = self.seen(before, places)
        around = self.seen(before, places[:, None] + offsets_of(transition, len(self.size)))
        fate, live = transition.unmarked, around[..., LIVE]
        inputs = np.column_stack([cells[:, LIVE], live])
        lives = after[:, LIVE] if transition.states == 2 else builder.results(inputs)
        if not isinstance(fate, Counts):
            table = np.frombuffer(fate.block_table, np.uint8).reshape((2,) * 9)
            if len(self.size) == 1:  # a line is the middle row of a block
                table = table[0, 0, 0, ..., 0, 0, 0]
            half = live.shape[1] // 2
            variables = np.column_stack([live[:, :half], cells[:, LIVE], live[:, half:], lives])
            builder.constraints.append(TableConstraint(variables, table[..., None] == np.arange(2)))
        else:
            variables = np.column_stack([cells[:, LIVE], lives, live])
            birth, survival = (tuple(sorted(each)) for each in (fate.birth, fate.survival))
            builder.constraints.append(CountConstraint(variables, birth, survival))
        if transition.states == 2:
            return
        causes = [cells, lives]
        if is_history := transition.has_trails:
            seen_walls = offsets_of(transition, 2, only_neighbours=True)
            walls = self.seen(before, places[:, None] + seen_walls)[..., 1]
            causes.append(builder.results(walls))
            some = tuple(range(1, walls.shape[1] + 1))
            variables = np.column_stack([np.full(len(places), FALSE), causes[-1], walls])
            builder.constraints.append(CountConstraint(variables, some, some))
        for columns, allowed in _state_tables(transition.states, is_history):
            builder.constraints.append(
                TableConstraint(np.column_stack([*causes, after[:, columns]]), allowed)
            )

    def finished(self, builder: Builder, sweep: SweepOrder, first: VariableArray) -> SearchProblem:
        row = sorted(sweep.weights)[:2][-1] * self.generations**2
        return builder.problem(first.ravel(), first[..., OCCUPIED].ravel(), row)


def check_searchable(rule: Rule, dimensions: int) -> None:
    if dimensions not in MOST_CELLS:
        raise BadValueError(f"A search runs in 1 to 4 dimensions, not in {brief(dimensions)}.")
    if not has_stencil(transition := transition_of(rule), dimensions):
        raise BadValueError(
            f"The rule {quoted(str(rule))} cannot be searched: it is {transition.family}. Counts "
            "of nearest neighbours can, as can non-totalistic, Generations and History rules."
        )


def from_dead_background(rule: Rule, space: Space, generations: int) -> list[Transition]:
    """For each generation, the rule on the cells that differ from the background."""
    transition = transition_of(rule)
    if space.board or not transition.has_b0:
        return [transition] * generations
    there, back = (transition.inverted(state, 1 - state, space.dimensions) for state in (0, 1))
    assert there and back
    if back.has_b0 or generations % 2:
        raise BadValueError(
            f"The rule {quoted(str(rule))} has B0, so empty space is alive after "
            f"{counted(generations, 'generation')}. A search on endless space must end with it "
            "dead."
        )
    return [there, back] * (generations // 2)


def offsets_of(transition: Transition, dimensions: int, *, only_neighbours: bool = False) -> Places:
    """What a cell's fate is looked up by: its neighbours, or all of a non-totalistic block."""
    if transition.unmarked.block_table and dimensions == 2 and not only_neighbours:
        return np.array([(x, y) for y, x in product((-1, 0, 1), repeat=2) if x or y])
    return np.array(transition.neighbourhood.offsets(dimensions))


@lru_cache
def _codes(states: int, is_history: bool) -> NDArray[np.int64]:
    """A row of bits for each state: live, History's wall, a number among the rest, occupied."""
    if states == 2:
        return np.array([[0], [1]])
    flags = [(s % 2, s == WALL) if is_history else (s == 1,) for s in range(states)]
    numbers = [flags[1:state].count(flags[state]) for state in range(states)]
    bits = range(max(numbers).bit_length())
    return np.array(
        [(*flags[s], *(numbers[s] >> bit & 1 for bit in bits), s > 0) for s in range(states)], int
    )


@lru_cache
def _state_tables(states: int, is_history: bool) -> list[tuple[list[int], Truths]]:
    """Tables from a code, the two-state fate and any wall's touch, to columns of the next code."""
    codes, rows = _codes(states, is_history), []
    for lives, *touched in product((0, 1), repeat=1 + is_history):
        counts = frozenset(range(9 * lives))
        rule: Transition = Counts(birth=counts, survival=counts, states=2 if is_history else states)
        rule = marked(rule, "History") if is_history else rule
        blocks = np.full((states, 3, 3), WALL * any(touched), np.uint8)
        blocks[:, 1, 1] = range(states)
        after = rule.apply(blocks, 2).ravel()
        rows += [([*codes[s], lives, *touched], codes[after[s]]) for s in range(states)]
    causes, results = (np.array(part) for part in zip(*rows, strict=True))
    columns = list(range(codes.shape[1]))
    is_narrow = causes.shape[1] + len(columns) <= _WIDEST_TABLE
    tables = []
    for group in [columns] if is_narrow else [[column] for column in columns]:
        allowed = np.zeros((2,) * (causes.shape[1] + len(group)), np.bool_)
        allowed[*causes.T, *results[:, group].T] = True
        tables.append((group, allowed))
    return tables
