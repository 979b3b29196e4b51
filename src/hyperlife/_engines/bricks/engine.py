"""The brick engine: in 3-D and 4-D, work follows the activity and not the bounding box."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.lazy import loading
from ..._base.threads import together
from ..._cells import Cells
from ..._cells.base import distinct_cells
from ..._cells.blocks import Blocks
from ..._cells.tree import CellTree
from ..._compiler.records import Tickets, aligned_zeros, dtype_of, on_host
from ..._stencils.choice import rule_kernels
from ..base import Settings, SleepingEngine
from . import KERNEL, useful_threads
from .records import (
    MOST_SHARES,
    PAGE,
    SLOTS_A_BRICK,
    WORDS,
    BrickRun,
    Bricks,
    BrickShape,
    LoneCounter,
    seen_by,
)

_LEAST_ROOM = 2**10
_BLOCK_SIDE = 8
# For each thread and call of the kernel. Between calls the number of threads may change.
_VISITS_A_CALL = 2**17
_LINKS_A_CALL = 2**17


class _Contents(NamedTuple):
    """All that is needed to lay bricks out afresh. Brick 0 is left out."""

    cells: NDArray[np.uint64]  # [phase, brick, plane, word]
    is_awake: NDArray[np.uint8]  # [phase, brick]
    places: NDArray[np.int64]
    missing: NDArray[np.uint16]


class BrickEngine(SleepingEngine):
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings, dimensions = settings, settings.space.dimensions
        with loading():
            self._source = rule_kernels(
                KERNEL, settings.phases, dimensions, settings.specialised, BrickShape
            ).loaded()
        self._shape = BrickShape(self._source.current.stencil, dimensions)
        if cells.is_tree:
            blocks = CellTree.blocks_of(cells, settings.memory)
        else:
            blocks = Blocks.of_states(cells, _BLOCK_SIDE, settings.memory)
        self._origin = blocks.origin
        contents = self._first_contents(*_split(blocks, self._shape))
        self._bricks = self._laid_out(contents, np.arange(len(contents.places)), elapsed=0)

    @property
    def elapsed(self) -> int:
        return self._bricks.elapsed + self._skipped

    def population(self) -> int:
        words = self._contents().cells[self._bricks.elapsed & 1]
        return int(np.bitwise_count(np.bitwise_or.reduce(words, axis=1)).sum())

    def cells(self) -> Cells:
        contents, phase = self._contents(), self._bricks.elapsed & 1
        used = np.flatnonzero(_any(contents.cells[phase]))
        places, rows = _joined(contents.places[used], contents.cells[phase, used], self._shape)
        origin = tuple(start + phase for start in self._origin)
        return CellTree.of_blocks(Blocks(origin, places, rows))

    def _call(self, generations: int) -> None:
        bricks = self._bricks
        _, kernels, bricks.masks = self._source.current
        if not kernels["prepare"](bricks, _LINKS_A_CALL):
            if not bricks.unlinked:
                self._make_room()
        elif not bricks.busy and generations > 1:  # all asleep, and so with period 2
            self._skipped += generations - generations % 2
        else:
            threads = useful_threads(bricks.busy, min(self._settings.threads, MOST_SHARES))
            self._share_out(threads)
            run = BrickRun(
                shares=threads,
                last_generation=bricks.elapsed + min(generations, 2**32),
                work_left=_VISITS_A_CALL * threads,
                begun=aligned_zeros(threads, dtype_of(LoneCounter)),
            )
            together(partial(kernels["advance"], bricks, run, Tickets()), threads)

    def _share_out(self, shares: int) -> None:
        """Cut the pages into slabs along the last axis, with about as many bricks awake in each."""
        bricks, pages = self._bricks, self._bricks.count // PAGE
        if shares == 1:
            on_host(bricks.shares)[:pages] = 0
            return
        order = on_host(bricks.places).reshape(-1, PAGE, self._shape.dimensions)[:pages, 0, -1]
        order = order.argsort(kind="stable")
        flags = on_host(bricks.is_awake).reshape(2, -1, PAGE)[bricks.elapsed & 1, :pages]
        work = (1 + flags.sum(axis=1, dtype=np.int64))[order].cumsum()
        on_host(bricks.shares)[order] = (work - 1) * shares // work[-1]

    def _make_room(self) -> None:
        """Drop the bricks that are empty and asleep. The rest go in order, for the cache."""
        old = self._contents()
        is_kept = _any(old.cells[0]) | _any(old.cells[1]) | old.is_awake.any(axis=0)
        kept = np.flatnonzero(is_kept | (old.missing != 0))
        kept = kept[np.lexsort(old.places[kept].T)]
        self._bricks = self._laid_out(old, kept, self._bricks.elapsed)

    def _first_contents(self, places: NDArray[Any], words: NDArray[np.uint64]) -> _Contents:
        """As though the cells had just been written, from phase 1, where there were none."""
        planes = self._shape.stencil.planes
        self._settings.memory.require(4 * 8 * WORDS * planes * len(words), "The pattern")
        cells = np.zeros((2, len(words), planes, WORDS), np.uint64)
        cells[0, :, : words.shape[1]] = words
        missing = np.zeros(len(words), np.uint16)
        for member, zone in enumerate(seen_by(self._shape, 1)):
            missing[_any(words & zone)] |= 1 << member
        return _Contents(cells, np.ones((2, len(words)), np.uint8), places, missing)

    def _contents(self, bricks: Bricks | None = None) -> _Contents:
        bricks = bricks or self._bricks
        used = slice(1, bricks.count)
        return _Contents(
            on_host(bricks.cells).reshape(2, bricks.room, -1, WORDS)[:, used],
            on_host(bricks.is_awake).reshape(2, -1)[:, used],
            on_host(bricks.places).reshape(bricks.room, -1)[used],
            on_host(bricks.missing)[used],
        )

    def _laid_out(self, old: _Contents, kept: NDArray[np.intp], elapsed: int) -> Bricks:
        """Some of the bricks in new arrays with room to grow. The kernel will link them."""
        shape, memory = self._shape, self._settings.memory
        items = {
            "cells": (2 * shape.stencil.planes * WORDS, np.uint64),
            "groups": (2 * shape.members, np.uint32),
            "is_awake": (2, np.uint8),
            "places": (shape.dimensions, np.int64),
            "slots": (SLOTS_A_BRICK, np.uint32),
            "missing": (1, np.uint16),
            "waiting": (1, np.uint32),
        }
        each = sum(count * np.dtype(kind).itemsize for count, kind in items.values())
        room, held = max(_LEAST_ROOM, 1 << (3 * len(kept)).bit_length()), 2 * len(old.places)
        if room > _LEAST_ROOM and not memory.fits((room + held) * each):
            room //= 2
        memory.require((room + held) * each, "The next generation")
        bricks = Bricks(
            shape=shape,
            last_turn=len(self._settings.phases) - 1,
            room=room,
            count=(len(kept) // PAGE + 1) * PAGE,
            unlinked=len(kept),
            shares=np.zeros(room // PAGE, np.uint8),
            elapsed=elapsed,
            busy=len(kept),
            **{name: aligned_zeros(room * count, kind) for name, (count, kind) in items.items()},
        )
        new, used = self._contents(bricks), slice(len(kept))
        for phase in (0, 1):
            old.cells[phase].take(kept, axis=0, out=new.cells[phase, used], mode="clip")
        new.is_awake[:, used] = old.is_awake[:, kept]
        new.places[used], new.missing[used] = old.places[kept], old.missing[kept]
        waiting = 1 + np.flatnonzero(new.missing)
        on_host(bricks.waiting)[: len(waiting)] = waiting
        bricks.waiting_count.value.set(len(waiting))
        return bricks


def _any(words: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Which bricks of [brick, plane, word] have cells."""
    # Each plane's eight answers are one word, which spares NumPy a reduction over short rows.
    return np.asarray((words != 0).view(np.uint64).any(axis=(1, 2)))


def _split(blocks: Blocks, shape: BrickShape) -> tuple[NDArray[Any], NDArray[np.uint64]]:
    """The places and words of the bricks in blocks. In 4-D, a block is eight bricks."""
    places, planes = blocks.positions, blocks.rows.shape[1]
    rows = blocks.rows
    if shape.dimensions == 4:
        rows = rows.reshape(-1, planes, 2, 4, 2, 4, 2, 4).transpose(0, 2, 4, 6, 1, 3, 5, 7)
        steps = [(0, y, z, w) for w, z, y in np.ndindex(2, 2, 2)]
        places = (places[:, None] * (1, 2, 2, 2) + steps).reshape(-1, 4)
    words = np.ascontiguousarray(rows).reshape(-1, planes, 8 * WORDS).view(np.uint64)
    used = _any(words)
    return places[used], words[used]


def _joined(
    places: NDArray[Any], words: NDArray[np.uint64], shape: BrickShape
) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """The reverse of `_split`: the positions and rows of blocks."""
    rows = words.view(np.uint8).reshape(*words.shape[:2], *shape.sides[:0:-1])
    if shape.dimensions == 3 or not len(places):
        return places, rows
    positions, block = distinct_cells(places >> (0, 1, 1, 1))
    blocks = np.zeros((len(positions), rows.shape[1], 2, 4, 2, 4, 2, 4), np.uint8)
    _, y, z, w = (places & 1).T
    blocks[block, :, w, :, z, :, y] = rows
    return positions, blocks.reshape(len(positions), -1, 8, 8, 8)
