"""Boards whose rules share a stencil, one board a bit."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._compiler import Kernels
from ..._compiler.buffers import aligned_zeros
from ..._compiler.threads import new_tickets, together
from ..._space import Space
from .layout import BUFFER_BYTES, TILE, Lanes
from .margin import margin_of
from .runner import Boards, Numbers, Pause, Runner

KERNEL = "_engines.batch.kernel"
_SECONDS_A_CALL = 0.02
_CELLS_A_BAND = 2048  # fewer do not repay the threads' meeting twice a generation
_MOST_WATCHED = 64  # generations between looks at what has come back


class _Tables(NamedTuple):
    sizes: NDArray[np.int64]
    places: NDArray[np.int64]
    lines: NDArray[np.int64]
    copies: NDArray[np.int64]


def cell_seconds(lanes: Lanes) -> float:
    """About the time of one generation of one cell of a whole group."""
    stencil = lanes.stencil
    adding = 3**lanes.dimensions if stencil.is_separable else 6 * lanes.dimensions
    return 1e-10 * (adding + 8 * (stencil.planes - 1) + 1.5 * stencil.mask_count)


class LaneRunner(Runner):
    def __init__(
        self, lanes: Lanes, kernels: Kernels, masks: NDArray[np.uint8], space: Space, threads: int
    ) -> None:
        """`masks` has a row for each of the part's rules."""
        self._kernels, self._rule_masks, self._planes = kernels, masks, lanes.stencil.planes
        self._width = width = kernels["vector_bytes"]()
        sizes, self._places, lines, copies = _tables(space, lanes.line_axis, self._planes * width)
        self._cells = len(self._places) - TILE
        self._bands = max(1, min(threads, self._cells // _CELLS_A_BAND))
        self._a_call = 1 + int(_SECONDS_A_CALL / (cell_seconds(lanes) * (self._cells + 20)))
        buffers = aligned_zeros(3 * int(sizes[BUFFER_BYTES]), np.uint8)
        self._buffers = list(buffers.reshape(3, -1))
        most = max(masks.shape[1], _MOST_WATCHED) + TILE
        self._masks, self._same, self._spare = aligned_zeros(3 * most * width, np.uint8).reshape(
            3, -1
        )
        self._in_order = np.arange(most, dtype=np.int64) * width
        self._tickets = new_tickets()
        self._step = kernels["step"].prepare(
            buffers, sizes, lines, copies, self._masks, self._tickets, self._bands, 0, 0
        )
        self._compare = kernels["compare"].prepare(buffers, sizes, lines, self._same, 0, 0)
        self._turn = self._count = 0

    def load(self, boards: Boards, rules: Numbers) -> None:
        pack, masks = self._kernels["pack"], self._rule_masks
        if masks.size and (len(masks) > 1 or len(boards) != self._count):
            chosen = masks.take(rules, axis=0)
            pack(chosen, *chosen.shape, 1, self._in_order, self._masks, self._spare)
        self._turn, self._count = 0, len(boards)
        pack(boards, self._count, self._cells, self._planes, self._places, *self._buffers[:2])

    def step(self, generations: int, pause: Pause) -> None:
        while generations:
            pause()
            self._advance(now := min(generations, self._a_call))
            generations -= now

    def read(self, boards: Boards) -> None:
        now, spare = self._buffers[self._turn], self._buffers[1 - self._turn]
        unpack = self._kernels["unpack"]
        unpack(boards, self._count, self._cells, self._planes, self._places, now, spare)

    def mark(self, boards: Boards) -> None:
        self._buffers[2][:] = self._buffers[self._turn]

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        pause()
        steps = min(most, self._a_call, _MOST_WATCHED)
        for step in range(steps):
            self._advance(1)
            self._compare[-2], self._compare[-1] = self._turn, step
            self._compare()
        same = np.empty((self._count, steps), np.bool_)
        self._kernels["unpack"](same, *same.shape, 1, self._in_order, self._same, self._spare)
        return same

    def _advance(self, generations: int) -> None:
        self._step[-2], self._step[-1] = self._turn, generations
        if self._bands == 1:
            self._step()
        else:
            self._tickets[:] = new_tickets()
            together(lambda _: self._step(), self._bands)
        self._turn = (self._turn + generations) % 2


@lru_cache(2)
def _tables(space: Space, line_axis: int, cell_bytes: int) -> _Tables:
    """After the board's places, a buffer has one to waste and one that stays empty."""
    margin = margin_of(space, 1)
    count = int(np.prod(margin.shape))
    in_order = np.arange(count, dtype=np.int64) * cell_bytes
    offsets = in_order.reshape(margin.shape, order="F" if line_axis else "C")
    waste, empty = count * cell_bytes, (count + 1) * cell_bytes
    inside, flat = offsets[margin.inside], offsets.ravel()
    lines = inside.take([0], axis=-1 - line_axis).ravel()
    copies = np.stack(
        [
            np.concatenate([flat[margin.copies], flat[margin.walls]]),
            np.concatenate([flat[margin.originals], np.full(len(margin.walls), empty)]),
        ],
        axis=1,
    )
    copies = copies[np.argsort(copies[:, 0])]
    strides = [stride // offsets.itemsize * cell_bytes for stride in offsets.strides[::-1]]
    line_bytes = inside.shape[-1 - line_axis] * cell_bytes
    sizes = [line_bytes, len(lines), len(copies), empty + cell_bytes, *strides]
    places = np.concatenate([inside.ravel(), np.full(TILE, waste)])
    return _Tables(np.array(sizes, np.int64), places, lines, copies)
