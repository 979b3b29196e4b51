"""A generation: fill the margins through `fold`, and `apply` the rule to what they surround.

Wide or weighted counts go through a kernel instead, once it is there.
"""

import math
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from ..._cells import Cells, from_states
from ..._cells.base import batches
from ..._compiler import Kernels
from ..._compiler.demand import demand_for
from ..._compiler.records import aligned_zeros, dtype_of
from ..._rules import Counts, Transition
from ..._rules.sums import recipe
from ..._space import lengths
from ..base import SECONDS_A_CALL, Engine, Settings, finite
from ..padded import PaddedBoards, padded_cells
from . import BYTES_A_CELL, is_one_array
from .blocks import BlockGrid, Line, PaddedBlocks
from .records import LANES, SumsForm, Sweep, Tap

KERNEL = "_engines.general.ranged_kernel"
_CELLS_A_BATCH = 2**18  # so that the sums stay in the processor's cache
_SECONDS_A_CELL = 1e-8  # of a wide count in NumPy
_FEW_TAPS, _FEW_RUNS = 16, 2
_TAPS_A_CALL = 2**30  # cells times taps
_BEFORE, _AFTER, _FIRST, _STOP = 1, 2, 3, 5  # the kernel's arguments


def general_engine(cells: Cells, settings: Settings) -> Engine:
    is_whole = is_one_array(settings, cells.population)
    return BoardEngine(cells, settings) if is_whole else BlockEngine(cells, settings)


class BoardEngine:
    """A Life-like board of a moderate size, in one array, needs far less set-up than blocks."""

    def __init__(self, cells: Cells, settings: Settings) -> None:
        space, box = settings.space, settings.space.frame(None)
        settings.memory.require(BYTES_A_CELL * padded_cells(space, 1), "The board")
        self._board = PaddedBoards(settings.phases[0], space)
        self._states = cells.state_window(box).reshape(1, *lengths(box)[::-1])
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        board, done, deadline = self._board, 0, perf_counter() + SECONDS_A_CALL
        board.write(self._states)
        while done < generations and perf_counter() < deadline:
            board.step()
            done += 1
        board.read(after := np.empty_like(self._states))
        # No call comes between these, so neither can an interruption.
        self._states, self.elapsed = after, self.elapsed + done

    def population(self) -> int:
        return int(np.count_nonzero(self._states))

    def cells(self) -> Cells:
        return from_states(self._states[0].view(np.bool_))


class BlockEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        self._reach = settings.phases[0].neighbourhood.range
        self._blocks, self.elapsed = self._laid_out(cells), 0
        self._spare: Line | None = None
        self._snapshot: Cells | None = cells
        # The generation up to which no cell can leave the blocks that exist.
        self._safe_until = math.inf if self._blocks.grid.is_compact and settings.space.board else 0
        self._form = form_of(settings.phases, settings.space.dimensions)
        self._compiled: list[RangedStep] = []  # for each phase
        self._expected_until = 0

    def expect(self, generations: int) -> None:
        self._expected_until = self.elapsed + generations

    def advance(self, generations: int) -> None:
        self._snapshot = None
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if self.elapsed < self._safe_until:
                self._step(max(goal, self._expected_until) - self.elapsed)
            elif not self._make_room():
                self.elapsed = goal

    def population(self) -> int:
        return self._snapshot.population if self._snapshot else self._blocks.population()

    def cells(self) -> Cells:
        self._snapshot = self._snapshot or self._blocks.cells()
        return self._snapshot

    def _laid_out(self, cells: Cells) -> PaddedBlocks:
        settings = self._settings
        grid = BlockGrid(cells, settings.space, self._reach, settings.phases[0].has_b0)
        return PaddedBlocks.of(cells, grid, self._reach, settings.memory)

    def _make_room(self) -> bool:
        """See that blocks exist wherever cells may be for a while. False if there are no cells."""
        blocks, grid = self._blocks, self._blocks.grid
        lows, highs = blocks.extents()
        if not len(lows[0]):
            return False
        if grid.follows_cells:
            stride = grid.clearance(lows, highs) // self._reach
            if not stride and not blocks.centre(lows, highs):
                self._move_to(self._laid_out(blocks.cells()))
        else:
            stride = max(1, min(axis.shortest for axis in grid.axes) // (8 * self._reach))
            samples = len(lows[0]) * len(lows) * 3 ** len(lows)
            self._settings.memory.require(32 * samples, "The next generation")
            if not blocks.suit(wanted := grid.covering(lows, highs, stride * self._reach)):
                self._move_to(blocks.moved_to(wanted))
        self._safe_until = self.elapsed + stride
        return True

    def _step(self, coming: int) -> None:
        blocks, turn = self._blocks, self.elapsed % len(self._settings.phases)
        after = self._spare or Line.blank(blocks.states.shape, self._reach)
        if compiled := self._compiled_steps(coming):
            compiled[turn](after)
        else:
            blocks.fill_margins()
            rule = self._settings.phases[turn]
            for some in batches(len(blocks.states), blocks.states[0].size, _CELLS_A_BATCH):
                states = rule.apply(blocks.states[some], len(blocks.grid.axes))
                after.states[some][blocks.inner] = states
        # No call comes between these, so neither can an interruption.
        blocks.line, self._spare, self.elapsed = after, blocks.line, self.elapsed + 1

    def _compiled_steps(self, coming: int) -> list["RangedStep"]:
        blocks, form = self._blocks, self._form
        if not form or self._compiled or blocks.states.shape[-1] <= LANES:
            return self._compiled
        if kernels := kernels_for(form, blocks.states.size, coming):
            phases = self._settings.phases
            self._compiled = [RangedStep(rule, blocks, form, kernels) for rule in phases]
        return self._compiled

    def _move_to(self, blocks: PaddedBlocks) -> None:
        self._blocks, self._spare, self._compiled = blocks, None, []


def form_of(phases: tuple[Transition, ...], dimensions: int) -> SumsForm | None:
    """The kernel for these rules, or None if it is not for them."""
    rule, shape = phases[0], phases[0].neighbourhood
    if not isinstance(rule, Counts) or rule.state_weights or dimensions == 1:
        return None
    low, high = shape.extremes(dimensions)
    if (shape.range == 1 and not shape.weights) or high - low >= 2**32:
        return None
    steps, taps, _ = recipe(shape, dimensions)
    is_plain = all(0 < len(_runs(phase, dimensions)) <= _FEW_RUNS for phase in phases)
    return SumsForm(
        next(bits for bits in (8, 16, 32) if high - low < 2**bits),
        sum(any(step[1:]) for step in steps),
        tuple(step[0] for step in steps if not any(step[1:])),
        len(taps) if steps and sum(abs(factor) for _, factor in taps) <= _FEW_TAPS else 0,
        _FEW_RUNS * is_plain,
    )


def kernels_for(form: SumsForm, cells: int, generations: int) -> Kernels | None:
    """The kernels if they pay. If not, NumPy is taken to step the cells once."""
    demand, a_generation = demand_for(KERNEL, form), _SECONDS_A_CELL * cells
    if not (kernels := demand.kernels(KERNEL, form, a_generation * finite(generations))):
        demand.lose(a_generation)
    return kernels


def _runs(rule: Transition, dimensions: int) -> list[tuple[int, int, int]]:
    """A first count, how many more follow, and the state that lives at those counts."""
    assert isinstance(rule, Counts)
    low, high = rule.neighbourhood.extremes(dimensions)
    ends = [
        (max(run[0], low), min(run[-1], high), state)
        for state, runs in enumerate(rule.runs)
        for run in runs
    ]
    return [(first, last - first, state) for first, last, state in ends if first <= last]


def _run_vectors(runs: list[tuple[int, int, int]], centre: int, bits: int) -> NDArray[np.uint8]:
    """As the kernel takes them. Its counts have a live cell `centre` times in them."""
    rows = [(first + centre * state, span, 0x01010101 * state) for first, span, state in runs]
    table = np.array(rows, np.int64).astype(f"u{bits // 8}")
    return np.repeat(table, LANES).view(np.uint8)


class RangedStep:
    """One rule on one layout of blocks, whose rows are longer than LANES."""

    def __init__(
        self, rule: Transition, blocks: PaddedBlocks, form: SumsForm, kernels: Kernels
    ) -> None:
        shape, self._blocks = blocks.states.shape[1:], blocks
        steps, taps, centre = recipe(rule.neighbourhood, len(shape))
        strides = np.cumprod([1, *shape[:0:-1]])
        down = np.array([np.dot(step, strides) for step in steps if any(step[1:])], np.int64)
        flat_taps = np.array([(np.dot(at, strides), factor) for at, factor in taps], dtype_of(Tap))
        runs = _runs(rule, len(shape))
        runs += runs[:1] * (form.runs - len(runs))  # to fill an unrolled loop
        ring = 1 << int(down.max(initial=0) + LANES).bit_length()
        counts = form.down * (ring + LANES) + LANES * len(form.across)
        self._rings = aligned_zeros(counts * form.bits // 8, np.uint8)
        sweep = Sweep(
            form=form,
            taps=flat_taps,
            tap_count=len(taps),
            runs=_run_vectors(runs, centre, form.bits),
            run_count=len(runs),
            steps=down,
            rings=self._rings,
            ring=ring,
            states=rule.states,
            has_b0=rule.has_b0,
        )
        line, start = blocks.line.cells, blocks.line.start
        self._step = kernels["step"].prepare(sweep, line, line, 0, start, 0)
        self._link = kernels["copy_cells"].prepare(line, *blocks.links, len(blocks.links[0]))
        self._find = kernels["find_cells"]
        self._reach = blocks.margin * int(strides.sum())
        self._cells_a_call = LANES * (1 + _TAPS_A_CALL // LANES // (len(taps) + len(runs) + 8))
        # A margin that shows no cell must stay empty.
        grid = blocks.grid
        is_closed = grid.is_compact and grid.space.board and grid.space.edges != "dead"
        self._clears_margins = not (is_closed or grid.follows_cells)

    def __call__(self, after: Line) -> None:
        """Fill the margins, and write the next generation."""
        blocks, step = self._blocks, self._step
        line, start = blocks.line.cells, blocks.line.start
        end = start + blocks.states.size
        blocks.clear_unowned()
        self._link[0] = blocks.states
        self._link()
        first, last = start, end - 1 - (end - 1) % LANES
        if blocks.grid.follows_cells:  # most of the block is room to move in
            first = self._find(line, first, last, LANES)
            last = self._find(line, last, first, -LANES)
        first -= self._reach + -self._reach % LANES
        stop = min(last + LANES + self._reach, end - self._reach)
        after.cells[start:first] = after.cells[stop:end] = self._rings[:] = 0
        step[_BEFORE], step[_AFTER] = line, after.cells
        for at in range(first, stop, self._cells_a_call):
            step[_FIRST], step[_STOP] = at, min(at + self._cells_a_call, stop)
            step()
        for axis in range(1, after.states.ndim if self._clears_margins else 0):
            faces = after.states.swapaxes(0, axis)
            faces[: blocks.margin] = faces[-blocks.margin :] = 0
