"""The usual mistakes. Each is a wrong program, named if it would have printed the same."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from .._base.errors import HyperlifeError
from .._cells import Cells, from_listed
from .._document import Document
from .._rules import Counts, Rule, is_life_like, transition_of
from .._space import Box, Cell, lengths, volume
from .._universe import Universe, inside
from .comparison import Outcome, compare, shows_cells
from .in_place import MAX_VOLUME, step_in_place
from .timeline import History, Timeline

# Explaining must cost little, so it is tried only for runs of the size of an exercise.
_MAX_CYCLES = 200
_MAX_POPULATION = 50_000
_MAX_DIMENSIONS = 6


class Mistake(NamedTuple):
    name: str
    words: str


class _Suspect(NamedTuple):
    mistake: Mistake
    history: Callable[[], History]
    # Programs with this mistake part ways after a cycle, since their grids differ.
    varies: bool = False


class _TooLargeError(Exception):
    pass


def usual_mistake(
    readings: list[Outcome], truth: Timeline, last: int | None, extent: Cell | None
) -> tuple[Mistake, Outcome] | None:
    """A mistake, and the reading that it explains. The likeliest reading comes first."""
    outcome, start = readings[0], truth.start
    assert outcome.fault is not None
    final = outcome.numbered[-1][0]
    if outcome.fault.block is None:
        mistake = _TOO_FEW if last == final + 1 else _TOO_MANY if last == final - 1 else None
        return mistake and (mistake, outcome)
    if final - start.generation > _MAX_CYCLES or start.dimensions > _MAX_DIMENSIONS:
        return None
    if max(start.population, truth.population(outcome.fault.cycle)) > _MAX_POPULATION:
        return None
    readings = [reading for reading in readings if reading.numbered[-1][0] <= final]
    for suspect in _suspects(outcome, truth, extent):
        with suppress(HyperlifeError, _TooLargeError):  # no program could run that
            history = suspect.history()
            for reading in readings:
                if _explains(history, reading, suspect.varies):
                    return suspect.mistake, reading
    return None


def _explains(history: History, outcome: Outcome, varies: bool) -> bool:
    fault, numbered = outcome.fault, outcome.numbered
    if fault is None or fault.block is None:
        return False
    if varies and shows_cells(fault.block):
        numbered = [(cycle, block) for cycle, block in numbered if cycle <= fault.cycle]
    return compare(outcome.reading, numbered, history, None).fault is None


_TOO_FEW = Mistake("cycle-too-few", "the program runs one cycle too few.")
_TOO_MANY = Mistake("cycle-too-many", "the program runs one cycle too many.")
_TRANSPOSED = Mistake("transposed", "the input is transposed: its rows were taken for columns.")
_ITSELF = Mistake("counts-itself", "each cell counts itself among its neighbours.")
_FIXED = Mistake("fixed-grid", "the grid does not grow, so cells past its edge are never born.")
_IN_PLACE = Mistake(
    "in-place", "cells are updated in place, so later ones count neighbours that already changed."
)


def _suspects(outcome: Outcome, truth: Timeline, extent: Cell | None) -> Iterator[_Suspect]:
    start = truth.start
    document, again = inside(start).document(), inside(start).again
    cells, dimensions, transition = document.cells, start.dimensions, transition_of(start.rule)
    drawn = [block for _, block in outcome.numbered if block.has_cells]

    def run(**changes: object) -> History:
        return _Capped(Timeline(again(replace(document, **changes))))  # type: ignore[arg-type]

    if drawn and dimensions > 1:
        swap = [1, 0, *range(2, dimensions)]
        size = document.size and tuple(document.size[axis] for axis in swap)
        transposed = _Suspect(_TRANSPOSED, lambda: run(cells=_with_axes(cells, swap), size=size))
        # A blinker turns every cycle, so only the first picture can tell the two apart.
        yield from [transposed] * (outcome.numbered[0][0] == start.generation)
    yield _Suspect(_TOO_FEW, lambda: _Late(_Capped(truth), -1, start.generation))
    yield _Suspect(_TOO_MANY, lambda: _Late(_Capped(truth), 1, start.generation))
    if drawn and dimensions > 1 and outcome.numbered[0][0] != start.generation:
        yield transposed
    if is_life_like(transition):
        rule = Rule.from_counts(transition.birth, [n - 1 for n in transition.survival if n])
        yield _Suspect(_ITSELF, partial(run, rule=rule))
    if cells.bounds is None:
        return
    space = inside(start).settings.space
    if space.board is not None and is_life_like(transition) and space.edges == "dead":
        yield from _in_place_suspects(document, transition, [lambda *_: space.board])
    if space.size is not None or transition.has_b0:
        return

    used = max([2, *(axis + 1 for axis, n in enumerate(lengths(cells.bounds)) if n > 1)])
    for other in range(used, max(4, dimensions + 1) + 1):
        if other != dimensions:
            words = f"the program runs in {other} dimensions, not {dimensions}."
            axes = list(range(other))
            yield _Suspect(
                Mistake("dimensions", words), partial(run, cells=_with_axes(cells, axes))
            )

    frame = _input_box(cells.bounds, extent)
    boxes = [frame[:2] + _grown(frame[2:], _MAX_CYCLES), _grown(frame, 1)]
    boxes += [frame[:2] + _grown(frame[2:], 1)] * (dimensions > 2 and bool(drawn))
    for box in boxes + [frame] * (dimensions > 2 and bool(drawn)):
        step = partial(_step_inside, box, lambda now: again(replace(document, cells=now)))
        yield _Suspect(_FIXED, partial(_Stepped, document, step), varies=True)
    if is_life_like(transition):
        margin = outcome.numbered[-1][0] - start.generation
        frames: list[_Frame] = [lambda now, _: _grown(now.bounds or frame, 1)]
        if drawn:
            frames += [
                lambda _, done: _grown(frame, done + 1),
                lambda *_: _grown(frame, margin + 1),
            ]
        yield from _in_place_suspects(document, transition, frames)


_Frame = Callable[[Cells, int], Box | None]  # what is scanned, given the cells and the cycles done


def _in_place_suspects(
    document: Document, rule: Counts, frames: list[_Frame]
) -> Iterator[_Suspect]:
    def step(frame: _Frame, is_x_outermost: bool, cells: Cells, done: int) -> Cells:
        box = frame(cells, done)
        if box is None or volume(_grown(box, 1)) > MAX_VOLUME:
            raise _TooLargeError
        return step_in_place(cells, box, rule, is_x_outermost)

    for frame, is_x_outermost in product(frames, (False, True)):
        history = partial(_Stepped, document, partial(step, frame, is_x_outermost))
        yield _Suspect(_IN_PLACE, history, varies=True)


def _input_box(bounds: Box, extent: Cell | None) -> Box:
    drawn = tuple(map(range, extent or ()))
    own = tuple(range(min(0, axis.start), max(1, axis.stop)) for axis in bounds)
    return drawn + own[len(drawn) :]


def _grown(box: Box, margin: int) -> Box:
    return tuple(range(axis.start - margin, axis.stop + margin) for axis in box)


def _with_axes(cells: Cells, axes: list[int]) -> Cells:
    """The cells with those of their axes, in that order. An axis that they lack is 0."""
    listed = cells.coordinates()
    padded = np.hstack([listed, np.zeros((len(listed), len(axes)), np.int64)])
    return from_listed(padded[:, axes], cells.listed_states())


def _step_inside(box: Box, universe_of: Callable[[Cells], Universe], cells: Cells, _: int) -> Cells:
    universe = universe_of(cells)
    universe.step()
    after = inside(universe).stepper.cells()
    listed = after.coordinates()
    low, high = np.array([(axis.start, axis.stop) for axis in box]).T
    kept = ((listed >= low) & (listed < high)).all(axis=1)
    return from_listed(listed[kept], after.listed_states()[kept])


class _Stepped:
    """The history that a step of one's own makes."""

    def __init__(self, start: Document, step: Callable[[Cells, int], Cells]) -> None:
        self._first, self._cells, self._step = start.generation, [start.cells], step

    def cells(self, cycle: int) -> Cells:
        while len(self._cells) <= cycle - self._first:
            if self._cells[-1].population > _MAX_POPULATION:
                raise _TooLargeError
            self._cells.append(self._step(self._cells[-1], len(self._cells) - 1))
        return self._cells[cycle - self._first]

    def population(self, cycle: int) -> int:
        return self.cells(cycle).population


class _Capped:
    """A timeline that gives up once it grows large: a wrong rule may fill space."""

    _STRIDE = 6

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._reached = timeline, timeline.start.generation

    def population(self, cycle: int) -> int:
        while self._reached + self._STRIDE < cycle:
            self._reached += self._STRIDE
            if self._timeline.population(self._reached) > _MAX_POPULATION:
                raise _TooLargeError
        return self._timeline.population(cycle)

    def cells(self, cycle: int) -> Cells:
        return self._timeline.cells(cycle)


class _Late(NamedTuple):
    history: History
    offset: int
    first: int

    def cells(self, cycle: int) -> Cells:
        return self.history.cells(max(self.first, cycle + self.offset))

    def population(self, cycle: int) -> int:
        return self.history.population(max(self.first, cycle + self.offset))
