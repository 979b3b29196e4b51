"""Runs the recursion a call at a time, on as many threads as a jump is worth.

Whether to step streams apart is settled by a trial beside the run, judged by counted work.
"""

from typing import NamedTuple

from ..._base.threads import together
from ..._compiler import Kernels
from ..._compiler.demand import demand_for
from ..._space import Cell
from .records import STOPPED, Form
from .rules import CompiledRule
from .store import Store

# The results that a thread works out in one call. A jump that takes more is shared out.
WORK_ALONE, _WORK_TOGETHER = 2**15, 2**16
# For each dimension, the levels above a leaf at which a node is worth claiming.
SHARED_LEVELS = (8, 4, 3, 2)
_NEVER_SHARED = 2**32
_GROWTH = 12  # more levels than a jump adds to its root, or to its step

STREAMS_KERNEL = "_engines.hashlife.streams_kernel"
# A jump is worth a trial of streams if it took this much work, so many times as much as its tree
# has nodes, and so many times as much as a shorter one. Less is mostly the walk over the tree.
LEAST_WORK, _WORK_A_NODE, _GROWING = 2**16, 6, 1.35
# The run must hold so many such jumps, since a trial that fails costs up to four.
_JUMPS_A_TRIAL = 30
# The trial's first jump also sorts the cells, and starts with nothing remembered.
_WARMING = 3
# Of so many new nodes, each given so much work, so many must hold streams that pass.
_SAMPLES, _WORK_A_SAMPLE, _LEAST_PASSING = 128, 200, 12
_BACKING_OFF = 16
_SECONDS_A_RESULT = 3e-7


class Root(NamedTuple):
    """A whole generation. It is replaced in one step, so an interruption finds it whole."""

    elapsed: int
    store: Store
    node: int
    level: int
    centre: Cell  # about which it grows
    streams: Kernels | None = None  # if the node is a pair, the kernels that step it


class Jumper:
    def __init__(self, rule: CompiledRule, threads: int) -> None:
        self._rule, self._threads = rule, threads
        # Results worked out for the jump in hand, for the one before, and in all.
        self.work = self.last_work = self.total_work = 0

    def call(self, root: Root, generations: int) -> Root | None:
        """The root a power of two of generations on, or None if that takes more calls or room."""
        arena, form, step = root.store.arena, self._rule.form, generations.bit_length() - 1
        threads = self._threads if max(self.work, self.last_work) >= WORK_ALONE else 1
        workers = root.store.workers(threads, max(root.level, step) + _GROWTH)
        budget, least_shared = WORK_ALONE, _NEVER_SHARED
        if len(workers) > 1:
            budget = _WORK_TOGETHER
            least_shared = form.leaf_level + SHARED_LEVELS[form.dimensions - 1]
        arena.rules = self._rule.rules
        arena.step, arena.turn = step, root.elapsed & arena.last_turn
        arena.least_shared = least_shared
        arena.signals.is_stopping.set(0)
        for worker in workers:
            worker.root, worker.level, worker.work = root.node, root.level, budget
        jump, found = (root.streams or self._rule.kernels)["jump"], []

        def take_part(thread: int) -> None:
            if (node := jump(worker := workers[thread])) != STOPPED:
                found.append(
                    root._replace(elapsed=root.elapsed + generations, node=node, level=worker.level)
                )

        together(take_part, len(workers))
        spent = sum(budget - worker.work for worker in workers)
        self.work, self.total_work = self.work + spent, self.total_work + spent
        if not found:
            return None
        self.last_work, self.work = self.work, 0
        return found[0]


class Streams:
    """Two more jumps like the last are made with a pair. If the second takes less work, it wins."""

    def __init__(self, jumper: Jumper, nodes: int) -> None:
        self._jumper = jumper
        self._least_work = max(LEAST_WORK, _WORK_A_NODE * nodes)
        self._next_trial = 0  # in total work
        self._length = self._plain_work = 0  # of the last jump without a pair
        self._last_jump = (0, 2**62)  # its length and its work
        self.trial: Root | None = None
        self._end = 0

    def kernels_to_try(self, form: Form, length: int, left: int) -> Kernels | None:
        """After a plain jump, with so many generations left."""
        work, total = self._jumper.last_work, self._jumper.total_work
        ahead = work * min(left // length, 2**30)
        (length_before, work_before), self._last_jump = self._last_jump, (length, work)
        is_growing = length <= length_before or work >= _GROWING * work_before
        if work < self._least_work or not is_growing or total < self._next_trial:
            return None
        if max(total, ahead) < _JUMPS_A_TRIAL * work or not left:
            return None
        # Few runs gain, so the kernels must be cheap beside the run.
        at_stake = _SECONDS_A_RESULT * (total + ahead) / 4
        return demand_for(STREAMS_KERNEL, form).kernels(STREAMS_KERNEL, form, at_stake, wait=False)

    def begin(self, pair: Root, length: int) -> bool:
        """Start a trial, if enough of the last jump's new nodes are of streams that pass."""
        assert pair.streams
        work, total = self._jumper.last_work, self._jumper.total_work
        (worker,), holds_passing = pair.store.workers(1, 0), pair.streams["holds_passing_streams"]
        pair.store.arena.step, pair.store.arena.least_shared = 0, _NEVER_SHARED

        def passes(node: int) -> int:
            worker.work = _WORK_A_SAMPLE
            return holds_passing(worker, node)

        nodes = pair.store.recent_nodes(_SAMPLES, among=work)
        # Most runs have none at all, which a third of the samples is enough to show.
        passing = sum(map(passes, nodes[::3]))
        if passing >= _LEAST_PASSING // 10:
            passing += sum(map(passes, nodes[1::3] + nodes[2::3]))
        if passing < _LEAST_PASSING:
            self._next_trial = 4 * total
            return False
        self._length, self._plain_work, self._next_trial = length, work, _BACKING_OFF * total
        self._end, self.trial = pair.elapsed + 2 * length, pair
        return True

    def go_on(self) -> bool | None:
        """One call of the trial. Gives whether it has won, once it is over."""
        assert self.trial
        after = self._jumper.call(self.trial, self._length)
        is_second = self.trial.elapsed + self._length == self._end
        work = self._jumper.last_work if after else self._jumper.work
        has_lost = work > self._plain_work * (1 if is_second else _WARMING)
        if has_lost or (after and is_second):
            self.trial, self._jumper.work = None, 0
            return not has_lost
        self.trial = after or self.trial
        return None

    def has_fallen_behind(self, length: int) -> bool:
        """Whether the pair's jump in hand has taken more than plain ones at their last pace."""
        if self._jumper.work <= self._plain_work * max(_WARMING, length // self._length):
            return False
        self._next_trial, self._jumper.work = 4 * self._jumper.total_work, 0
        return True
