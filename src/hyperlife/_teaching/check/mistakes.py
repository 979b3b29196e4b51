"""The usual mistakes. Each is a wrong program, named if it would have printed the same."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ..._api.universe import inside
from ..._base.errors import HyperlifeError
from ..._cells import from_states
from ..._rules import Counts, Rule, Transition, is_life_like, transition_of
from ..._space import Box, Cell, grown, lengths, overlap, volume
from ..timeline import MAX_DIMENSIONS, MAX_VOLUME, Evolution, Patch, Patches, TooLargeError
from .comparison import Comparison, shows

# Explaining must cost little, so it is tried only for runs of the size of an exercise.
_MAX_CYCLES = 200
_MAX_IN_PLACE_DIMENSIONS = 4  # past that, a cell's code does not fit a byte
_MAX_IN_PLACE_WORK = 2**22  # cycles times cells, since its scan goes cell by cell
_SLAB = 2**15  # a change mends a whole slab of the grid: so many cells of one count as one more

# What a program scans, given the cells and the cycles done.
_ScannedBox = Callable[[Patch, int], Box]


class Mistake(NamedTuple):
    name: str
    words: str
    lead: int = 0  # the cycles by which the program is ahead
    varies: bool = False  # programs with it part ways after a cycle, since their grids differ


_TOO_FEW = Mistake("cycle-too-few", "the program runs one cycle too few.", lead=-1)
_TOO_MANY = Mistake("cycle-too-many", "the program runs one cycle too many.", lead=1)
_TRANSPOSED = Mistake("transposed", "the input is transposed: its rows were taken for columns.")
_ITSELF = Mistake("counts-itself", "each cell counts itself among its neighbours.")
_FIXED = Mistake(
    "fixed-grid", "the grid does not grow, so cells past its edge are never born.", varies=True
)
_IN_PLACE = Mistake(
    "in-place",
    "cells are updated in place, so later ones count neighbours that already changed.",
    varies=True,
)


def usual_mistake(
    readings: list[Comparison], last: int | None, extent: Cell | None
) -> Mistake | None:
    """A mistake that explains one reading of a run. The likeliest reading comes first."""
    run, truth, start = readings[0], readings[0].truth, readings[0].truth.start
    final = max((cycle for cycle, _ in run.numbered), default=start.generation)
    if not run.faults:
        return _TOO_FEW if last == final + 1 else _TOO_MANY if last == final - 1 else None
    if final - start.generation > _MAX_CYCLES or start.dimensions > MAX_DIMENSIONS:
        return None
    if volume(truth.cells(start.generation).bounds or ()) > MAX_VOLUME:
        return None
    readings = [r for r in readings if r.faults and all(cycle <= final for cycle, _ in r.numbered)]
    for mistake, history in _suspects(run, extent):
        with suppress(HyperlifeError, TooLargeError):  # no program could run that
            if history and any(_explains(mistake, history, reading) for reading in readings):
                return mistake
    return None


def _explains(mistake: Mistake, history: Evolution, run: Comparison) -> bool:
    fault, numbered, first = run.faults[0], run.numbered, run.truth.start.generation
    if mistake.varies and fault.block.has_cells:
        numbered = [(cycle, block) for cycle, block in numbered if cycle <= fault.cycle]
    return shows([(max(first, cycle + mistake.lead), block) for cycle, block in numbered], history)


def _suspects(shown: Comparison, extent: Cell | None) -> Iterator[tuple[Mistake, Evolution | None]]:
    truth = shown.truth
    start, first = truth.start, truth.start.generation
    rule, space = transition_of(start.rule), inside(start).settings.space
    patch = Patch.of(truth.cells(first))
    is_drawn = any(block.has_cells for _, block in shown.numbered)
    is_open = space.size is None and not (rule.has_b0 or start.background)

    def run(begin: Patch, under: Rule) -> Evolution | None:
        if is_open:
            return Patches(begin, first, lambda now, _: now.stepped(transition_of(under)))
        return truth.varied(cells=from_states(*begin), rule=under)

    likeliest: list[tuple[Mistake, Evolution | None]] = [(_TOO_FEW, truth), (_TOO_MANY, truth)]
    if is_drawn and start.dimensions > 1:
        x, y, *others = patch.origin
        swapped = run(Patch(patch.states.swapaxes(-1, -2), (y, x, *others)), start.rule)
        # A blinker turns in every cycle, so the first picture tells which is likelier.
        likeliest.insert(0 if shown.numbered[0][0] == first else 2, (_TRANSPOSED, swapped))
    yield from likeliest
    if is_life_like(rule):
        lowered = Rule.from_counts(rule.birth, [count - 1 for count in rule.survival if count])
        yield _ITSELF, run(patch, lowered)

    frames: list[_ScannedBox] = []
    if is_open:
        for count in sorted({*range(2, max(4, start.dimensions + 1) + 1)} - {start.dimensions}):
            other = truth.in_dimensions(count)
            if other and all(other.is_quick(cycle) for cycle, _ in shown.numbered):
                words = f"the program runs in {count} dimensions, not {start.dimensions}."
                yield Mistake("dimensions", words), other
        box = _input_box(patch.box, extent)
        for fixed in _fixed_boxes(box, is_drawn):
            yield _FIXED, Patches(patch, first, partial(_step_inside, fixed, rule))
        margin = shown.numbered[-1][0] - first + 1
        frames.append(lambda now, _: grown(from_states(*now).bounds or now.box, 1))
        if is_drawn:
            frames.append(lambda *_: grown(box, margin))
        if is_drawn and shown.numbered[0][0] <= first + 1:
            frames.append(lambda _, done: grown(box, done + 1))
    elif space.edges == "dead" and (board := space.board):
        frames.append(lambda *_: board)
    cycles = shown.faults[0].cycle - first
    sides = lengths(space.board or grown(patch.box, cycles))
    slabs = 1 + math.prod(sides) // min(sides) // _SLAB
    is_small = cycles * math.prod(sides) * slabs <= _MAX_IN_PLACE_WORK
    if is_small and is_life_like(rule) and start.dimensions <= _MAX_IN_PLACE_DIMENSIONS:
        for frame, is_x_outermost in product(frames, (False, True)):
            yield (
                _IN_PLACE,
                Patches(patch, first, partial(_step_in_place, frame, rule, is_x_outermost)),
            )


def _input_box(bounds: Box, extent: Cell | None) -> Box:
    drawn = tuple(map(range, extent or ()))[: len(bounds)]
    own = tuple(range(min(0, axis.start), max(1, axis.stop)) for axis in bounds)
    return drawn + own[len(drawn) :]


def _fixed_boxes(box: Box, is_drawn: bool) -> list[Box]:
    """The likeliest grids. Each is one more chance for a lone total to match by accident."""
    boxes = [box[:2] + grown(box[2:], _MAX_CYCLES), grown(box, 1)]
    return [*boxes, box[:2] + grown(box[2:], 1), box] if is_drawn and len(box) > 2 else boxes


def _step_inside(box: Box, rule: Transition, patch: Patch, done: int) -> Patch:
    after = patch.stepped(rule)
    return after.framed(overlap(box, after.box))


def _step_in_place(
    frame: _ScannedBox, rule: Counts, is_x_outermost: bool, patch: Patch, done: int
) -> Patch:
    """Update the cells of a frame in place, with x innermost or outermost.

    A cell's code is twice its count of neighbours, plus 1 if it lives. The scan leaps to the next
    cell whose code says that it changes, and then mends the codes after it.
    """
    patch = patch.framed(frame(patch, done))
    grid = patch.states.T if is_x_outermost else patch.states
    inner = (slice(1, -1),) * grid.ndim
    alive, is_inner, block = np.zeros((3, *(length + 2 for length in grid.shape)), np.uint8)
    alive[inner] = grid
    is_inner[inner] = 1
    block[(slice(3),) * grid.ndim] = 2  # the neighbourhood of the first inner cell
    buffer, scanned = bytearray(alive.size), is_inner.tobytes()
    flat = np.frombuffer(buffer, np.uint8)
    codes = flat.reshape(alive.shape)
    codes[inner] = 2 * rule.count(alive, grid.ndim) + grid
    # What a birth adds to the codes from its own place on. The earlier ones are past caring.
    reach = sum(codes.strides) + 1
    birth = block.reshape(-1)[reach - 1 :][:reach]
    birth[0] = 1
    steps = birth, -birth

    for change in _changing(rule, grid.ndim).finditer(buffer):  # which sees each mended code
        if scanned[at := change.start()]:
            later = flat[at : at + reach]
            later += steps[buffer[at] & 1]
    after = codes[inner] & np.uint8(1)
    return Patch(after.T if is_x_outermost else after, patch.origin)


@cache
def _changing(rule: Counts, dimensions: int) -> re.Pattern[bytes]:
    """What finds the codes of the cells that change."""
    counts = range(3**dimensions)
    codes = [2 * n for n in counts if n in rule.birth]
    codes += [2 * n + 1 for n in counts if n not in rule.survival]
    return re.compile(b"[%s]" % re.escape(bytes(codes)) if codes else b"(?!)")
