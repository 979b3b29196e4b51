"""The three ways to run a group of boards."""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..._base.machine import Memory
from ..._base.threads import Pause, together
from ..._cells import from_states
from ..._compiler import Kernels
from ..._compiler.records import Tickets, aligned_zeros
from ..._compiler.target import register_bits
from ..._rules import Rule, Transition, bare
from ..._space import Space
from ..base import Settings
from ..padded import FlatIndices, PaddedBoards, margin_of
from .records import TILE, BufferMap, LaneForm

KERNEL = "_engines.batch.kernel"
_SECONDS_A_CALL = 0.02
_CELLS_A_BAND = 2048  # fewer do not repay the threads' meeting twice a generation
_MOST_WATCHED = 64  # generations between looks at what has come back

Boards = NDArray[np.uint8]  # [board, ..., y, x]


class Runner(ABC):
    """One thread's workspace, which serves group after group."""

    @abstractmethod
    def load(self, boards: Boards, rules: FlatIndices) -> None:
        """Take a contiguous group, with the number of each board's rule within the part."""

    @abstractmethod
    def step(self, generations: int, pause: Pause) -> None: ...

    @abstractmethod
    def read(self, boards: Boards) -> None:
        """Write the present states."""

    def record(self, frames: Boards, pause: Pause) -> None:
        """Step once for each frame of `[board, time, ..., y, x]`, and write the states there."""
        for time in range(frames.shape[1]):
            self.step(1, pause)
            self.read(frames[:, time])

    def mark(self, boards: Boards) -> None:
        """Remember the present states, which `read` has just put in `boards`."""
        self._marked = boards

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        """Step 1 to `most` times. Entry [board, step] says whether it was then as marked."""
        self.step(1, pause)
        now = np.empty_like(self._marked)
        self.read(now)
        same = (now == self._marked).reshape(len(now), -1)
        return np.asarray(same.all(axis=1, keepdims=True))


class Arrays(Runner):
    """Boards under one rule of any family, in NumPy."""

    def __init__(self, transition: Transition, space: Space, count: int) -> None:
        self._boards = PaddedBoards(transition, space, count)

    def load(self, boards: Boards, rules: FlatIndices) -> None:
        self._boards.write(boards)

    def step(self, generations: int, pause: Pause) -> None:
        for _ in range(generations):
            pause()
            self._boards.step()

    def read(self, boards: Boards) -> None:
        self._boards.read(boards)


class Universes(Runner):
    """One board at a time, on whichever engine suits it."""

    def __init__(self, rule: Rule, space: Space, threads: int) -> None:
        self._settings = Settings(bare(rule, space.dimensions), space, threads, Memory())

    def load(self, boards: Boards, rules: FlatIndices) -> None:
        from ..auto import Stepper

        (board,) = boards
        self._stepper = Stepper(from_states(board), 0, self._settings, "auto")

    def step(self, generations: int, pause: Pause) -> None:
        goal = self._stepper.generation + generations
        while (left := goal - self._stepper.generation) > 0:
            self._stepper.advance(left)
            pause()

    def read(self, boards: Boards) -> None:
        assert self._settings.space.board
        states = self._stepper.cells().state_window(self._settings.space.board)
        boards[0] = states.reshape(boards.shape[1:])

    def record(self, frames: Boards, pause: Pause) -> None:
        self._stepper.expect(frames.shape[1])
        super().record(frames, pause)

    def mark(self, boards: Boards) -> None:
        self._cells_then = self._stepper.cells()

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        self.step(1, pause)
        is_as_full = self._stepper.population() == self._cells_then.population
        return np.array([[is_as_full and self._stepper.cells().same_as(self._cells_then)]])


def cell_seconds(lanes: LaneForm) -> float:
    """About the time of one generation of one cell of a whole group."""
    stencil = lanes.stencil
    adding = 3**lanes.dimensions if stencil.is_separable else 6 * lanes.dimensions
    return 1e-10 * (adding + 8 * (stencil.planes - 1) + 1.5 * stencil.mask_count)


class LaneRunner(Runner):
    """Boards whose rules share a stencil, one board a bit."""

    def __init__(
        self,
        lanes: LaneForm,
        kernels: Kernels,
        masks: NDArray[np.uint8],
        space: Space,
        threads: int,
    ) -> None:
        """`masks` has a row for each of the part's rules."""
        self._kernels, self._rule_masks = kernels, masks
        self._board = board = _laid_out(space, lanes)
        self._bands = max(1, min(threads, board.cells // _CELLS_A_BAND))
        self._a_call = 1 + int(_SECONDS_A_CALL / (cell_seconds(lanes) * (board.cells + 20)))
        buffers, width = aligned_zeros(3 * board.buffer_bytes, np.uint8), register_bits() // 8
        self._buffers = list(buffers.reshape(3, -1))
        self._masks = aligned_zeros(masks.shape[1] * width, np.uint8).reshape(-1, width)
        self._same = aligned_zeros(_MOST_WATCHED * width, np.uint8).reshape(-1, width)
        self._tickets = Tickets()
        self._step = kernels["step"].prepare(
            board, buffers, self._masks, self._tickets, self._bands, 0, 0
        )
        self._compare = kernels["compare"].prepare(board, buffers, self._same, 0, 0)
        self._turn = self._count = 0

    def load(self, boards: Boards, rules: FlatIndices) -> None:
        """Bit b of a vector's byte r is board `b * rows + r`, as `kernel.pack` lays them out."""
        masks, rows = self._rule_masks, -(-len(boards) // 8)
        if masks.size and (len(masks) > 1 or len(boards) != self._count):
            slabs = masks[np.resize(rules, (8, rows))]
            self._masks[:, :rows] = np.packbits(slabs, axis=0, bitorder="little")[0].T
        self._turn, self._count = 0, len(boards)
        self._kernels["pack"](self._board, boards, self._count, *self._buffers[:2])

    def step(self, generations: int, pause: Pause) -> None:
        while generations:
            pause()
            self._advance(now := min(generations, self._a_call))
            generations -= now

    def read(self, boards: Boards) -> None:
        now, spare = self._buffers[self._turn], self._buffers[1 - self._turn]
        whole = boards if boards.flags.c_contiguous else np.empty(boards.shape, np.uint8)
        self._kernels["unpack"](self._board, whole, self._count, now, spare)
        if whole is not boards:
            boards[...] = whole

    def mark(self, boards: Boards) -> None:
        self._buffers[2][:] = self._buffers[self._turn]

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        pause()
        steps = min(most, self._a_call, _MOST_WATCHED)
        for step in range(steps):
            self._advance(1)
            self._compare[3], self._compare[4] = self._turn, step
            self._compare()
        rows = self._same[:steps, : -(-self._count // 8)].T
        same = np.unpackbits(rows[None], axis=0, bitorder="little")  # [bit, row, step]
        return same.reshape(-1, steps)[: self._count].view(np.bool_)

    def _advance(self, generations: int) -> None:
        self._step[5], self._step[6] = self._turn, generations
        if self._bands == 1:
            self._step()
        else:
            self._tickets.taken.set(0)
            self._tickets.finished.set(0)
            together(lambda _: self._step(), self._bands)
        self._turn = (self._turn + generations) % 2


@lru_cache(2)
def _laid_out(space: Space, lanes: LaneForm) -> BufferMap:
    """After the board's places, a buffer has one to waste and one that stays empty."""
    margin, cell_bytes = margin_of(space, 1), lanes.stencil.planes * register_bits() // 8
    count = int(np.prod(margin.shape))
    in_order = np.arange(count, dtype=np.int64) * cell_bytes
    offsets = in_order.reshape(margin.shape, order="F" if lanes.line_axis else "C")
    waste, empty = count * cell_bytes, (count + 1) * cell_bytes
    inside, flat = offsets[margin.inside], offsets.ravel()
    lines = inside.take([0], axis=-1 - lanes.line_axis).ravel()
    targets = np.concatenate([flat[margin.copies], flat[margin.walls]])
    sources = np.concatenate([flat[margin.originals], np.full(len(margin.walls), empty)])
    return BufferMap(
        lanes=lanes,
        buffer_bytes=empty + cell_bytes,
        strides=[stride // offsets.itemsize * cell_bytes for stride in offsets.strides[::-1]],
        cells=inside.size,
        places=np.concatenate([inside.ravel(), np.full(TILE, waste)]),
        lines=lines,
        line_count=len(lines),
        line_bytes=inside.shape[-1 - lanes.line_axis] * cell_bytes,
        copies=np.stack([targets, sources], axis=1)[np.argsort(targets)],
        copy_count=len(targets),
    )
