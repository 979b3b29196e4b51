"""When to step streams apart: a trial beside the run, judged by counted work and not by time."""

from ..._compiler import Kernels
from ..._compiler.demand import demand_for
from .jumps import NEVER_SHARED, Jumper, Root
from .records import Form

KERNEL = "_engines.hashlife.streams_kernel"
# A jump is worth a trial if it took this much work, so many times as much as its tree has nodes,
# and so many times as much as a shorter one. Anything less is mostly the walk over the tree.
LEAST_WORK, _WORK_A_NODE, _GROWING = 2**16, 6, 1.35
# The run must hold so many such jumps, since a trial that fails costs up to four.
_JUMPS_A_TRIAL = 30
# The trial's first jump also sorts the cells, and starts with nothing remembered.
_WARMING = 3
# Of so many new nodes, each given so much work, so many must hold streams that pass.
_SAMPLES, _WORK_A_SAMPLE, _LEAST_PASSING = 128, 200, 12
_BACKING_OFF = 16
_SECONDS_A_RESULT = 3e-7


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
        return demand_for(KERNEL, form).kernels(KERNEL, form, at_stake, wait=False)

    def begin(self, pair: Root, length: int) -> bool:
        """Start a trial, if enough of the last jump's new nodes are of streams that pass."""
        assert pair.streams
        work, total = self._jumper.last_work, self._jumper.total_work
        (worker,), passing = pair.store.workers(1, 0), 0
        pair.store.arena.step, pair.store.arena.least_shared = 0, NEVER_SHARED
        for node in pair.store.recent_nodes(_SAMPLES, among=work):
            worker.work = _WORK_A_SAMPLE
            passing += pair.streams["holds_passing_streams"](worker, node)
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
