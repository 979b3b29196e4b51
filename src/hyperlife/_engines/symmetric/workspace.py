"""Buffers and tables for stepping orbit planes with the compiled kernel."""

import weakref
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.threads import BackgroundWork
from ..._cells.base import index_of
from ..._cells.symmetric import OrbitPlanes, orbits
from ..._cells.symmetric.planes import PackedPlanes
from ..._compiler.buffers import LANES, aligned_zeros
from ..._space import Box, corner
from ..._stencils.scope import sum_planes
from ..base import Settings
from .costs import Extent

_VECTOR = 8 * LANES  # bytes
_MOST_GENERATIONS = 8  # so that one byte is margin enough in x
_LEAST_SHARED = 2**20  # bytes of planes that are worth a thread


class SlotPlan(NamedTuple):
    """Where the kernel keeps its partial sums, and what each is made of.

    Each added axis has a run of slots, one for each orbit of the later axes and then one that stays
    empty. A blank slot before them all takes reads that start a row early.
    """

    first_orbits: NDArray[np.int64]  # [v]: the first orbit that starts with v
    first_slots: NDArray[np.int64]  # [axis]: where its run begins
    slot_counts: NDArray[np.int64]  # [axis, v]: how many of them are needed when its value is v
    parts: NDArray[np.int64]  # [slot, v]: the byte offset of the slot or plane with v joined

    @classmethod
    def of(cls, axes: int, reach: int, pitch: int, slot_bytes: int) -> "SlotPlan":
        """The plan for stepping cells up to this reach."""
        tables = orbits.joining_tables(axes, reach)[::-1]
        first_slots = list(accumulate(map(len, tables), initial=1))
        tables[0] *= pitch  # the first axis adds the source's planes, and each other adds slots
        for table, previous_run in zip(tables[1:], first_slots, strict=False):
            table += previous_run
            table *= slot_bytes
        # Later coordinates are no larger than this one, so they see at most one further.
        slot_counts = [
            [orbits.count(later, min(value + 1, reach)) for value in range(reach + 3)]
            for later in reversed(range(axes))
        ]
        return cls(
            orbits.firsts(axes, reach + 2),
            np.array(first_slots, np.int64),
            np.array(slot_counts, np.int64),
            np.vstack([tables[0][:1], *tables]),
        )


class WorkspaceSize:
    """The sizes of a workspace: room for the cells to spread for a few generations."""

    def __init__(self, extent: Extent, settings: Settings) -> None:
        axes, reach, (x, y) = extent
        generations = _generations_worth_room(axes, reach)
        self.reach = reach + generations
        self.frame = (
            range(x.start - 8, x.start + _rounded_up(len(x), 8) + 8),
            range(y.start - generations, y.stop + generations),
        )
        self.row, self.height = len(self.frame[0]) // 8, len(self.frame[1])
        self.pitch = _rounded_up(self.row * self.height, _VECTOR)
        self.planes = orbits.count(axes, self.reach)
        # The orbits of 0, 1, ..., axes - 1 axes add up to those of axes - 1 with one more reach.
        self.slots = 1 + axes + orbits.count(axes - 1, self.reach)
        self.slot_bytes = sum_planes(settings.phases[0]) * self.pitch
        self.sum_bytes = self.slots * self.slot_bytes
        self.threads = max(1, min(settings.threads, self.planes * self.pitch // _LEAST_SHARED))

    @property
    def nbytes(self) -> int:
        plan = 2 * self.slots * (self.reach + 2) * 8  # it is copied once as it is made
        return 2 * self.planes * self.pitch + self.threads * self.sum_bytes + plan


class Workspace:
    """Steps `cells` in two buffers, which take turns as source and target."""

    def __init__(
        self, cells: OrbitPlanes, layout: WorkspaceSize, kernel: Callable[..., int]
    ) -> None:
        self._layout = layout
        self._kernel = kernel
        self._axes, self._reach = cells.axes, cells.reach
        self._plan = SlotPlan.of(cells.axes, layout.reach - 1, layout.pitch, layout.slot_bytes)
        self._sums = [aligned_zeros(layout.sum_bytes, np.uint8) for _ in range(layout.threads)]
        self._source = self._new_buffer()
        _copy(cells, self._bits(self._source), layout.frame)
        self.cells = self._as_cells(self._source)
        # The other buffer, and the generation that lay in it, which a snapshot may still hold.
        self._spare: tuple[PackedPlanes, weakref.ref[OrbitPlanes]] | None = None

    @property
    def extent(self) -> Extent:
        return Extent(self._axes, self._reach, self._layout.frame)

    @property
    def has_room(self) -> bool:
        return self._reach < self._layout.reach

    def step(self) -> OrbitPlanes:
        target = self._spare[0] if self._spare and not self._spare[1]() else self._new_buffer()
        self._reach += 1
        tickets = np.zeros(1, np.int64)
        ours, *others = (partial(self._work, target, sums, tickets) for sums in self._sums)
        helpers = [BackgroundWork(work) for work in others]
        ours()
        for helper in helpers:
            helper.wait()
        self._spare = self._source, weakref.ref(self.cells)
        self._source, self.cells = target, self._as_cells(target)
        return self.cells

    def _work(self, target: PackedPlanes, sums: PackedPlanes, tickets: NDArray[np.int64]) -> int:
        layout = self._layout
        coordinates = aligned_zeros(self._axes, np.int64)
        sizes = (self._reach, self._axes, layout.row, layout.pitch, self._plan.parts.shape[1])
        return self._kernel(self._source, target, sums, coordinates, tickets, *sizes, *self._plan)

    def _new_buffer(self) -> PackedPlanes:
        return aligned_zeros(self._layout.planes * self._layout.pitch, np.uint8)

    def _bits(self, buffer: PackedPlanes) -> PackedPlanes:
        """The planes within the present reach. The rest of a buffer is still zero."""
        layout = self._layout
        planes = buffer.reshape(-1, layout.pitch)[: orbits.count(self._axes, self._reach)]
        return planes[:, : layout.height * layout.row].reshape(-1, layout.height, layout.row)

    def _as_cells(self, buffer: PackedPlanes) -> OrbitPlanes:
        return OrbitPlanes(self._bits(buffer), self._axes, corner(self._layout.frame))


def whole_bytes(cells: OrbitPlanes) -> Box:
    """The smallest frame around the cells that starts and ends where their bytes do."""
    assert cells.bounds is not None
    x, y = cells.bounds[:2]
    start = x.start - (x.start - cells.frame[0].start) % 8
    return range(start, start + _rounded_up(x.stop - start, 8)), y


def _copy(cells: OrbitPlanes, bits: PackedPlanes, frame: Box) -> None:
    """Copy the cells into planes over another frame, whose bytes line up with theirs."""
    used = whole_bytes(cells)

    def rows(planes: PackedPlanes, planes_frame: Box) -> NDArray[np.void]:
        y, x = index_of(used, planes_frame)
        # NumPy copies rows several times faster when each is one element.
        return planes[: len(bits), y, x.start // 8 : x.stop // 8].view(f"V{len(used[0]) // 8}")

    rows(bits, frame)[:] = rows(cells.bits, cells.frame)


def _generations_worth_room(axes: int, reach: int) -> int:
    """As many as add no more than a quarter to the orbits, or leave them few anyway."""
    most = max(500, orbits.count(axes, reach + 1) * 5 // 4)
    return max(n for n in range(1, _MOST_GENERATIONS + 1) if orbits.count(axes, reach + n) <= most)


def _rounded_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit
