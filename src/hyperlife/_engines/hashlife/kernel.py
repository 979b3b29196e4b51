"""HashLife's recursion, on any number of threads. `geometry_kernel` says what it recurses on.

Every thread goes down from the root. From the level `least_shared` up, a thread claims a node
before it works on it, and passes over those that others have claimed. When only those are left it
helps: it goes down into one of them, and claims what it can there. So threads need no queue, and
meet only in the nodes themselves. A thread waits only for nodes below those that it has claimed.

When room or time runs out, every call gives up its claim and returns STOPPED. Its frame stays, and
its finished parts are remembered, so a later call from the root soon gets back to the same place.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ..._compiler.language import (
    U32,
    Array,
    give_way,
    inline,
    kernel,
    select,
    unsigned_shift,
)
from .geometry_kernel import (
    first_middles,
    first_round,
    has_rim,
    joined,
    padded,
    second_round,
    unrolled_if_few,
)
from .leaves_kernel import middle_leaf
from .records import BUSY, FRAMES_A_LEVEL, STOPPED, Frame, Worker
from .store_kernel import children_of, enter, forget, mark, reindex

DONE, RECURSE = 0, -2
_DICE = 0x5851F42D4C957F2D  # so that helpers go down into different nodes
_SPINS = 20  # fruitless looks for work, before a thread starts to yield its core


@dataclass(frozen=True)
class Sort:
    """How the recursion takes one sort of node apart, and puts its result together."""

    frame: int  # which of a level's frames is its
    at_once: Callable[[Worker, int, int, bool], int]  # the result, or RECURSE
    first_round: Callable[[Worker, int, Array[U32]], bool]
    first_middles: Callable[[Worker, int, int, Array[U32]], bool]
    second_round: Callable[[Worker, Array[U32], Array[U32]], bool]
    joined: Callable[[Worker, Array[U32]], int]
    padded: Callable[[Worker, int], int]
    has_rim: Callable[[Worker, int], bool]


@inline
def _of_leaves(worker: Worker, node: int, level: int, is_owner: bool) -> int:
    if level > worker.form.leaf_level + 1:
        return RECURSE
    generations = 1 << min(worker.arena.step, worker.form.leaf_level - 1)
    return middle_leaf(worker, children_of(worker.arena, node), generations)


PLAIN = Sort(0, _of_leaves, first_round, first_middles, second_round, joined, padded, has_rim)


def frame_of(worker: Worker, level: int, which: int) -> Frame:
    return worker.frames[FRAMES_A_LEVEL * level + which]


@inline
def gather(
    sort: Sort, worker: Worker, frame: Frame, span: tuple[int, int], level: int, is_owner: bool
) -> int:
    """Fill in the results of a span of a frame's nodes: DONE, STOPPED, or for a helper BUSY."""
    arena, (first, stop), spins = worker.arena, span, 0
    # Only a single generation may start on turn 1, so the stamps of all short steps differ.
    is_short = arena.step < level - 2
    stamp = select(is_short, 2 + arena.step - arena.turn, 1) << 32
    is_shared = level >= arena.least_shared
    while True:
        busy = 0
        for place in range(first, unrolled_if_few(worker.form, stop)):
            found = 0
            if node := frame.nodes[place]:
                remembered = arena.nodes[node].results.atomic(is_short)
                found = (seen := remembered.get()) ^ stamp
                if unsigned_shift(found, 32):
                    if is_shared and not remembered.exchange_if(seen, stamp | BUSY):
                        found = BUSY
                    else:
                        worker.claims += is_shared
                        found = result(sort, worker, node, level, True)
                        remembered.set(0 if found == STOPPED else stamp | found)
                        if found == STOPPED or (is_shared and arena.signals.is_stopping.get()):
                            return STOPPED
                if found == BUSY:
                    worker.dice = worker.dice * _DICE + 1
                    busy, found = node if not busy or worker.dice < 0 else busy, 0
            frame.results[place] = found
        if not busy:
            return DONE
        claims = worker.claims
        if arena.signals.is_stopping.get() or (
            level > arena.least_shared and result(sort, worker, busy, level, False) == STOPPED
        ):
            return STOPPED
        if worker.claims == claims:
            if not is_owner:
                return BUSY
            if (spins := spins + 1) > _SPINS:
                give_way()


@kernel
def result(sort: Sort, worker: Worker, node: int, level: int, is_owner: bool) -> int:
    """The node's middle half, 2^min(step, level - 2) generations on; or STOPPED, or BUSY."""
    worker.work -= is_owner
    if worker.work < 0:
        return STOPPED
    if (found := sort.at_once(worker, node, level, is_owner)) != RECURSE:
        return found
    frame, middle = frame_of(worker, level, sort.frame), worker.form.overlaps
    # At full speed both rounds take time. Otherwise the first only takes the middles.
    if worker.arena.step < level - 2:
        if not sort.first_middles(worker, node, level, frame.results):
            return STOPPED
    elif not sort.first_round(worker, node, frame.nodes):
        return STOPPED
    elif status := gather(sort, worker, frame, (0, middle), level - 1, is_owner):
        return status
    if not sort.second_round(worker, frame.results, frame.nodes[middle:]):
        return STOPPED
    span = (middle, middle + worker.form.children)
    status = gather(sort, worker, frame, span, level - 1, is_owner)
    return status or sort.joined(worker, frame.results[middle:])


@inline
def jump_root(sort: Sort, worker: Worker) -> int:
    """The worker's root after 2^step generations, or STOPPED. Its level may have grown."""
    arena, status = worker.arena, STOPPED
    least_level = max(arena.step, worker.form.leaf_level) + 2
    while (outer := sort.padded(worker, worker.root)) != STOPPED:
        # With an empty rim, no cell can leave the root's cube in the time.
        if worker.level >= least_level and not sort.has_rim(worker, worker.root):
            frame = frame_of(worker, worker.level + 2, sort.frame)
            frame.nodes[0] = outer
            status = gather(sort, worker, frame, (0, 1), worker.level + 1, True) or frame.results[0]
            break
        worker.root, worker.level = outer, worker.level + 1
    arena.signals.is_stopping.set(1)
    return status


@kernel
def jump(worker: Worker) -> int:
    return jump_root(PLAIN, worker)


ENTRIES = (jump, enter, mark, reindex, forget)
