"""The still lifes, oscillators and ships that fit in a box."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from .._analysis.automaton import automaton_of
from .._analysis.symmetry import NONE, box_symmetry
from .._api.pattern import Pattern
from .._base.arguments import whole_number
from .._base.errors import BadValueError, logger
from .._base.text import quoted
from .._cells import States
from .._rules import HEXAGONAL, Rule, bare, check_rule, in_form, surface_of
from .._space import Cell, Space, axis_name, board_size, box_at, spell_size
from .problem import FALSE, TRUE, Builder, SearchProblem, TableConstraint, VariableArray
from .question import (
    LIVE,
    MOST_GENERATIONS,
    OCCUPIED,
    Places,
    SearchQuestion,
    SweepOrder,
    check_searchable,
    from_dead_background,
)
from .solutions import SearchOptions, Solutions

Matrix = NDArray[np.int64]  # a turn about the centre of the box

_CELLS_COMPARED = 48  # to tell a pattern from its mirror image, or from another of its phases


def search(
    size: Sequence[int],
    *,
    period: int = 1,
    shift: Sequence[int] | None = None,
    rule: Rule | str = "B3/S23",
    symmetry: str | None = None,
    alive: Pattern | str | None = None,
    dead: Pattern | str | None = None,
    **options: Unpack[SearchOptions],
) -> Solutions:
    """The patterns that come back after `period` generations and no sooner, moved by `shift`.

    Every generation before that lies in the box of `size` at the origin. `symmetry` is one of the
    census's, over the whole box. `alive` and `dead` fix cells of generation 0.
    """
    size, period = board_size(size), whole_number(period, "The period", 1, MOST_GENERATIONS)
    rule = Rule(rule)
    check_searchable(rule, len(size))
    if surface_of(rule):
        raise BadValueError(f"The rule {quoted(str(rule))} names a board, and a search has none.")
    check_rule(in_form(rule, len(size)), Space(len(size)))
    question = Periodic(bare(rule, len(size)), size, period, _shift(shift, len(size)), symmetry)
    question.fix(alive, dead)
    return Solutions(question, **options)


class Periodic(SearchQuestion):
    def __init__(
        self, rule: Rule, size: Cell, period: int, shift: Cell, symmetry: str | None
    ) -> None:
        super().__init__(rule, Space(len(size)), (0,) * len(size), size, period)
        # Nothing outruns light, so any longer shift has the same answer.
        self._shift = np.array([max(-period - 1, min(step, period + 1)) for step in shift])
        self._transitions = from_dead_background(rule, self.space, period)
        is_hexagonal = self.transition.neighbourhood == HEXAGONAL
        self._turns, leaders = box_symmetry(symmetry or NONE, size, is_hexagonal=is_hexagonal)
        self._leaders = leaders.T.ravel()  # for each of `places`, a number in reading order
        # Whether the rule hands the symmetry on from generation 0 to the others.
        self._lasts = all(map(self._is_kept_by_rule, self._turns))
        self._goes_astray = self._lasts and not all(map(self._keeps_shift, self._turns))
        if self._goes_astray:
            logger().warning(
                "A pattern with the symmetry %s cannot move that way.", quoted(str(symmetry))
            )
        self._fixed = np.full(size, -1)

    def fix(self, alive: Pattern | str | None, dead: Pattern | str | None) -> None:
        """Set cells of generation 0."""
        for name, given in (("dead", dead), ("alive", alive)):
            if given is None or not (pattern := Pattern(given)):
                continue
            pattern = Pattern.from_cells(pattern, len(self.size))
            states = pattern.to_array(box_at(self.origin, self.size)).T
            if name == "dead":
                self._fixed[states > 0] = 0
                continue
            if np.count_nonzero(states) < pattern.population:
                raise BadValueError(
                    f"Cells that must be alive lie outside the {spell_size(self.size)} box, "
                    "which starts at the origin."
                )
            if states.max() >= self.rule.states:
                raise BadValueError(
                    f"The rule {quoted(str(self.rule))} has no state {states.max()}."
                )
            if len(both := np.argwhere((states > 0) & (self._fixed == 0))):
                raise BadValueError(f"The cell {tuple(both[0].tolist())} is both alive and dead.")
            self._fixed[states > 0] = states[states > 0]

    def problem(self, *, wants_all: bool, any_phase: bool) -> SearchProblem:
        builder = Builder()
        sweep = self.sweep(self._lengths(), self._shift, is_slanted=not wants_all)
        phases = [self._phase(builder, sweep, number) for number in range(self.generations)]
        first, rimmed = phases[0], self.places([1] * len(self.size))
        for number, transition in enumerate(self._transitions):
            shift = self._shift * (number + 1 == self.generations)
            places = self._unlike(self._with_moved_box(rimmed, shift))
            after = self.seen(phases[(number + 1) % self.generations], places - shift)
            self.step(builder, transition, phases[number], places, after)
        is_fixed = self._fixed >= 0
        builder.fix(first[is_fixed], self.codes[self._fixed[is_fixed]])
        if self._goes_astray:
            builder.fix(np.array([FALSE]), np.array([1]))  # which leaves no solution
        for number, shift in self._shorter_periods():
            places = self._with_moved_box(self.places(), shift)
            pairs = [self.seen(phases[number], places), self.seen(first, places - shift)]
            builder.constraints.append(builder.chain(_differ, _in_order(builder, *pairs), end=TRUE))
        if not list(self._shorter_periods()):
            builder.constraints.append(_not_empty(builder, first))
        if not wants_all and not is_fixed.any():
            builder.shortcuts += self._shortcuts(builder, sweep, np.array(phases), any_phase)
        return self.finished(builder, sweep, first)

    def holds(self, states: States) -> bool:
        phases, places = [states], self.places()
        for transition in self._transitions:
            after, with_rim = self.advanced(phases[-1], transition)
            phases.append(after)
            escapes = np.count_nonzero(after) != np.count_nonzero(with_rim)
            if escapes and len(phases) <= self.generations:
                return False
        last, moved = np.moveaxis(with_rim, 0, -1), np.moveaxis(states, 0, -1)
        rimmed = self.places([1] * len(self.size))
        return bool(
            np.array_equal(last.reshape(len(rimmed), -1), self.seen(moved, rimmed - self._shift))
            and np.count_nonzero(last) == np.count_nonzero(states)
            and states.reshape(len(states), -1).any(axis=1).all()
            and ((states == self._fixed) | (self._fixed < 0)).all()
            and all(
                np.array_equal(self.seen(moved, places), self.seen(moved, self._turned(places, t)))
                for t in self._turns
            )
            and not any(
                self._is_moved(states, phases[number], shift).any()
                for number, shift in self._shorter_periods()
            )
        )

    def share_of_sat(self, *, is_counting: bool) -> float:
        if len(self.size) > 2:
            return 0.25 if is_counting else 0.9
        return 0.05 if is_counting or self._shift.any() else 0.25

    def narrower(self) -> Iterator["Periodic"]:
        """Many small objects have a mirror, which halves the cells to decide."""
        if self._turns or (self._fixed >= 0).any():
            return
        shift, sides = tuple(self._shift.tolist()), {1, 2}  # a length is worth one try
        for axis, side in enumerate(self.size):
            mirror = np.diag([-1 if each == axis else 1 for each in range(len(self.size))])
            if side not in sides and self._is_kept_by_rule(mirror) and self._keeps_shift(mirror):
                sides.add(side)
                yield Periodic(self.rule, self.size, self.generations, shift, axis_name(axis))

    def _is_moved(self, states: States, later: States, shift: Places) -> NDArray[np.bool_]:
        places = self._with_moved_box(self.places(), shift)
        first, second = (np.moveaxis(each, 0, -1) for each in (states, later))
        return np.array((self.seen(first, places - shift) == self.seen(second, places)).all(axis=0))

    def _phase(self, builder: Builder, sweep: SweepOrder, number: int) -> VariableArray:
        """A generation in which cells that the symmetry makes equal share their variables."""
        places = self.places()
        if not self._turns or (number and not self._lasts):
            return self.generation(builder, sweep, number, places)
        by_rank = np.argsort(self.ranks(sweep, number, places), kind="stable")
        leaders, firsts = np.unique(self._leaders[by_rank], return_index=True)
        owners = places[by_rank[firsts]]
        cells = self.generation(builder, sweep, number, owners[leaders >= 0])
        cells[*places.T] = cells[*owners[np.searchsorted(leaders, self._leaders)].T]
        return cells

    def _shorter_periods(self) -> Iterator[tuple[int, Places]]:
        """Generations that must differ from the first so moved. All shorter periods divide one."""
        steps = self.generations // (1 + self.transition.has_b0)
        common = math.gcd(steps, *self._shift)
        for factor in range(2, common + 1):
            if common % factor == 0:
                yield self.generations // factor, self._shift // factor
                while common % factor == 0:
                    common //= factor

    def _with_moved_box(self, places: Places, shift: Places) -> Places:
        if not shift.any():
            return places
        return np.unique(np.concatenate([places, self.places() + shift]), axis=0)

    def _unlike(self, places: Places) -> Places:
        """Those whose step is not the mirror image of another one's."""
        is_kept = np.ones(len(places), np.bool_)
        low, sides = places.min(axis=0), np.ptp(places, axis=0) + 1
        for turn in self._turns if self._lasts else []:
            own, turned = (
                np.ravel_multi_index(tuple((each - low).T), sides, "clip")
                for each in (places, self._turned(places, turn))
            )
            is_listed = (abs(turn).sum(axis=1) == 1).all() & np.isin(turned, own)
            is_kept &= ~(is_listed & (turned < own))
        return places[is_kept]

    def _shortcuts(
        self, builder: Builder, sweep: SweepOrder, phases: VariableArray, any_phase: bool
    ) -> Iterator[TableConstraint]:
        """Keep the solutions that touch the face where the sweep starts, and of those the least."""
        along, dimensions = sweep.axis, len(self.size)
        unit = np.eye(dimensions, dtype=np.int64)
        slides = all((turn[along] == unit[along]).all() for turn in self._turns)
        slides &= all((turn[:, along] == unit[along]).all() for turn in self._turns)
        if slides:
            yield _not_empty(builder, phases.take([-int(self._shift[along] > 0)], along + 1))
        mirrors = [
            mirror
            for signs in product((1, -1), repeat=dimensions)
            if self._is_kept_by_rule(mirror := np.diag(signs))
            and self._keeps_shift(mirror)
            and all((mirror @ turn == turn @ mirror).all() for turn in self._turns)
            and (signs[along] > 0 or not slides)
        ]
        rolls = any_phase and self._lasts and not (self._shift.any() or self.transition.has_b0)
        live = phases[..., LIVE]
        _, firsts = np.unique(live, return_index=True)
        firsts = firsts[np.argsort(builder.ranks[live.flat[firsts]], kind="stable")]
        compared = {}
        for mirror, roll in product(mirrors, range(min(8, self.generations) if rolls else 1)):
            flipped_axes = tuple(1 + axis for axis in range(dimensions) if mirror[axis, axis] < 0)
            image = np.roll(np.flip(live, flipped_axes), roll, axis=0)
            pairs = np.column_stack([live.flat[firsts], image.flat[firsts]])
            pairs = pairs[pairs[:, 0] != pairs[:, 1]][:_CELLS_COMPARED]
            compared[pairs.tobytes()] = pairs
        for pairs in filter(len, compared.values()):
            yield builder.chain(_precede, pairs, end=None)

    def _lengths(self) -> list[float]:
        """A folded axis counts half. Following a ship from its front is worth a cell or two."""
        return [
            side / (1 + any(turn[axis, axis] < 1 for turn in self._turns)) + 1.5 * bool(step)
            for axis, (side, step) in enumerate(zip(self.size, self._shift, strict=True))
        ]

    def _turned(self, places: Places, turn: Matrix) -> Places:
        last = np.array(self.size) - 1
        return np.array(((2 * places - last) @ turn.T + last) // 2)

    def _keeps_shift(self, turn: Matrix) -> bool:
        return bool((turn @ self._shift == self._shift).all())

    def _is_kept_by_rule(self, turn: Matrix) -> bool:
        return automaton_of(self.transition, len(self.size)).ignores(turn.tolist())


def _shift(shift: Any, dimensions: int) -> Cell:
    """Axes left out stay put."""
    if shift is None:
        return (0,) * dimensions
    if isinstance(shift, str) or not hasattr(shift, "__len__") or len(shift) > dimensions:
        raise BadValueError(
            f"A shift is one number for each of the {dimensions} axes, like (2, 0)."
        )
    steps = tuple(whole_number(step, "A shift") for step in shift)
    return steps + (0,) * (dimensions - len(steps))


def _in_order(builder: Builder, *columns: VariableArray) -> VariableArray:
    """The distinct rows of these columns, in the order in which they come to be known."""
    rows = np.unique(np.column_stack([column.ravel() for column in columns]), axis=0)
    return rows[np.argsort(builder.ranks[rows].max(axis=1), kind="stable")]


def _not_empty(builder: Builder, cells: VariableArray) -> TableConstraint:
    return builder.chain(_any, _in_order(builder, cells[..., OCCUPIED]), end=TRUE)


def _any(is_seen: int, value: int) -> int:
    return is_seen | value


def _differ(is_seen: int, first: int, second: int) -> int:
    return is_seen | (first ^ second)


def _precede(is_decided: int, first: int, second: int) -> int | None:
    return None if first > second and not is_decided else is_decided | (first ^ second)
