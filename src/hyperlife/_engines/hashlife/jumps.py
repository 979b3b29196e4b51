"""Runs the recursion a call at a time, on as many threads as a jump is worth."""

from typing import NamedTuple

from ..._base.threads import together
from ..._compiler import Kernels
from ..._space import Cell
from .records import STOPPED
from .rules import CompiledRule
from .store import Store

# The results that a thread works out in one call. A jump that takes more is shared out.
WORK_ALONE, _WORK_TOGETHER = 2**15, 2**16
# For each dimension, the levels above a leaf at which a node is worth claiming.
SHARED_LEVELS = (8, 4, 3, 2)
NEVER_SHARED = 2**32
_GROWTH = 12  # more levels than a jump adds to its root, or to its step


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
        self._step = 0

    def call(self, root: Root, generations: int) -> Root | None:
        """The root a power of two of generations on, or None if that takes more calls or room."""
        arena, form, step = root.store.arena, self._rule.form, generations.bit_length() - 1
        if step != self._step:  # any jump in hand has been given up
            self._step, self.work = step, 0
        threads = self._threads if max(self.work, self.last_work) >= WORK_ALONE else 1
        workers = root.store.workers(threads, max(root.level, step) + _GROWTH)
        budget, least_shared = WORK_ALONE, NEVER_SHARED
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
