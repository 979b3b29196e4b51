"""The usual mistakes. Each is a wrong program, named if it would have printed the same."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from ..._api.universe import inside
from ..._base.errors import HyperlifeError
from ..._cells import Cells, from_states
from ..._rules import Counts, Rule, Transition, is_life_like, transition_of
from ..._space import Box, Cell, lengths, overlap, volume
from . import in_place
from .comparison import Outcome, compare, shows_cells
from .patches import MAX_DIMENSIONS, MAX_VOLUME, Patch, Patches, TooLargeError, grown
from .timeline import History, Timeline

# Explaining must cost little, so it is tried only for runs of the size of an exercise.
_MAX_CYCLES = 200

_Frame = Callable[[Patch, int], Box]  # what a program scans, given the cells and the cycles done


class Mistake(NamedTuple):
    name: str
    words: str


class _Suspect(NamedTuple):
    mistake: Mistake
    history: Callable[[], History]
    # Programs with this mistake part ways after a cycle, since their grids differ.
    varies: bool = False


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
    if final - start.generation > _MAX_CYCLES or start.dimensions > MAX_DIMENSIONS:
        return None
    if volume(truth.cells(start.generation).bounds or ()) > MAX_VOLUME:
        return None
    readings = [reading for reading in readings if reading.numbered[-1][0] <= final]
    for suspect in _suspects(outcome, truth, extent):
        with suppress(HyperlifeError, TooLargeError):  # no program could run that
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
    start, first = truth.start, truth.start.generation
    rule, space = transition_of(start.rule), inside(start).settings.space
    patch = Patch.of(truth.cells(first))
    is_drawn = any(block.has_cells for _, block in outcome.numbered)
    is_open = space.size is None and not (rule.has_b0 or start.background)

    def run(begin: Patch, under: Rule = start.rule) -> History:
        if is_open:
            return Patches(begin, first, lambda now, _: now.stepped(transition_of(under)))
        document = replace(inside(start).document(), cells=from_states(*begin), rule=under)
        return Timeline(inside(start).again(document))

    transposed = []
    if is_drawn and start.dimensions > 1:
        x, y, *others = patch.origin
        swapped = Patch(patch.states.swapaxes(-1, -2), (y, x, *others))
        transposed.append(_Suspect(_TRANSPOSED, partial(run, swapped)))
    off_by_one = [
        _Suspect(_TOO_FEW, partial(_Late, truth, -1, first)),
        _Suspect(_TOO_MANY, partial(_Late, truth, 1, first)),
    ]
    # A blinker turns in every cycle, so the first picture tells which is likelier.
    yield from (
        transposed + off_by_one if outcome.numbered[0][0] == first else off_by_one + transposed
    )
    if is_life_like(rule):
        lowered = Rule.from_counts(rule.birth, [count - 1 for count in rule.survival if count])
        yield _Suspect(_ITSELF, partial(run, patch, lowered))

    frames: list[_Frame] = []
    if is_open:
        for count, other in _in_other_dimensions(patch, rule):
            words = f"the program runs in {count} dimensions, not {start.dimensions}."
            yield _Suspect(Mistake("dimensions", words), partial(run, other))
        box = _input_box(patch.box, extent)
        for fixed in _fixed_boxes(box, is_drawn):
            step = partial(_step_inside, fixed, rule)
            yield _Suspect(_FIXED, partial(Patches, patch, first, step), varies=True)
        margin = outcome.numbered[-1][0] - first + 1
        frames.append(lambda now, _: grown(now.trimmed().box, 1))
        if is_drawn:
            frames.append(lambda *_: grown(box, margin))
        if is_drawn and outcome.numbered[0][0] <= first + 1:
            frames.append(lambda _, done: grown(box, done + 1))
    elif space.edges == "dead" and (board := space.board):
        frames.append(lambda *_: board)
    if is_life_like(rule) and start.dimensions <= in_place.MAX_DIMENSIONS:
        for frame, is_x_outermost in product(frames, (False, True)):
            scan = partial(_scan, frame, rule, is_x_outermost)
            yield _Suspect(_IN_PLACE, partial(Patches, patch, first, scan), varies=True)


def _in_other_dimensions(patch: Patch, rule: Transition) -> Iterator[tuple[int, Patch]]:
    own = patch.states.ndim
    used = max([2, *(axis for axis, length in enumerate(lengths(patch.box), 1) if length > 1)])
    for count in range(used, max(4, own + 1) + 1) if rule.dimensions is None else ():
        if count != own:
            shape = ((1,) * count + patch.states.shape)[-count:]
            yield count, Patch(patch.states.reshape(shape), (patch.origin + (0,) * count)[:count])


def _input_box(bounds: Box, extent: Cell | None) -> Box:
    drawn = tuple(map(range, extent or ()))
    own = tuple(range(min(0, axis.start), max(1, axis.stop)) for axis in bounds)
    return drawn + own[len(drawn) :]


def _fixed_boxes(box: Box, is_drawn: bool) -> list[Box]:
    """The likeliest grids. Each is one more chance for a lone total to match by accident."""
    boxes = [box[:2] + grown(box[2:], _MAX_CYCLES), grown(box, 1)]
    return [*boxes, box[:2] + grown(box[2:], 1), box] if is_drawn and len(box) > 2 else boxes


def _step_inside(box: Box, rule: Transition, patch: Patch, done: int) -> Patch:
    after = patch.stepped(rule)
    return after.framed(overlap(box, after.box))


def _scan(frame: _Frame, rule: Counts, is_x_outermost: bool, patch: Patch, done: int) -> Patch:
    return in_place.step_in_place(patch.framed(frame(patch, done)), rule, is_x_outermost)


class _Late(NamedTuple):
    history: History
    offset: int
    first: int

    def cells(self, cycle: int) -> Cells:
        return self.history.cells(max(self.first, cycle + self.offset))

    def population(self, cycle: int) -> int:
        return self.history.population(max(self.first, cycle + self.offset))
