"""The HashLife engine: long runs of regular patterns on infinite space."""

from operator import or_
from time import perf_counter

from ..._base.errors import MemoryLimitError
from ..._cells import Cells
from ..._cells.algebra import combine
from ..._cells.blocks import LeafLayout
from ..._cells.tree import CellTree
from ..._compiler import Kernels
from ..base import SECONDS_A_CALL, Settings
from .jumps import Jumper, Root, Streams
from .rules import CompiledRule
from .store import Store


class HashLifeEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._rule, self._settings = CompiledRule(settings), settings
        form, self._turns = self._rule.form, len(settings.phases)
        self._layout = LeafLayout(form.dimensions, form.leaf_level, form.planes)
        self._jumper = Jumper(self._rule, settings.threads)
        tree = self._tree_of(cells)
        self._now = self._stored(tree, 0)
        self._snapshot: Cells | None = cells
        self._expected_until = 0
        # Even the shortest jump walks the whole tree, so a vast and sparse one skips those.
        nodes = sum(map(len, tree.tables[1:]))
        self._longest_jump = 1 << max(4, min(tree.level - 12, nodes.bit_length() - 7))
        self._tries_whole_jumps = True
        # Cells can be sorted into two trees only if they have two states and one rule.
        is_sortable = (form.dimensions, form.planes, self._turns) == (2, 1, 1)
        self._streams = Streams(self._jumper, nodes) if is_sortable else None

    @property
    def elapsed(self) -> int:
        return self._now.elapsed

    def expect(self, generations: int) -> None:
        self._expected_until = self.elapsed + generations

    def advance(self, generations: int) -> None:
        goal, started = self.elapsed + generations, perf_counter()
        while self.elapsed < goal and perf_counter() < started + SECONDS_A_CALL:
            trial = self._streams.trial if self._streams else None
            if not self._now.node:
                self._now = self._now._replace(elapsed=goal)
            elif self._now.store.needs_room:
                self._make_room(trial)
            elif not (self._streams and trial):
                self._jump(goal)
            elif (has_won := self._streams.go_on()) is not None:
                self._now = (has_won and self._paired(trial.streams)) or self._now
                if not self._now.streams:
                    self._now.store.keep_drifts(False)
        self._rule.review(perf_counter() - started)

    def population(self) -> int:
        return self.cells().population

    def cells(self) -> Cells:
        if self._snapshot is None:
            _, store, node, level, centre, is_pair = self._now
            origin = tuple(middle - (1 << level - 1) for middle in centre)
            first, *others = (
                CellTree(store.tables(part, level), origin, self._layout)
                for part in (store.children(node)[:2] if is_pair else [node])
            )
            self._snapshot = combine(first, others[0], or_) if others else first
        return self._snapshot

    def _tree_of(self, cells: Cells) -> CellTree:
        tree = CellTree.of(cells, self._layout, self._settings.memory)
        return tree.deepened(self._layout.level + 1)

    def _stored(self, tree: CellTree, elapsed: int) -> Root:
        store = Store(self._rule, self._settings.memory, self._settings.threads)
        store.arena.last_turn = self._turns - 1
        centre = tuple(start + (1 << tree.level - 1) for start in tree.origin)
        return Root(elapsed, store, store.enter(tree.tables), tree.level, centre)

    def _make_room(self, trial: Root | None) -> None:
        try:
            self._now.store.make_room([root.node for root in (self._now, trial) if root])
        except MemoryLimitError:
            if not (trial or self._now.streams):
                raise
            self._streams = None
            self._start_afresh()  # one tree may fit where a pair does not

    def _start_afresh(self) -> None:
        self._now = self._stored(self._tree_of(self.cells()), self.elapsed)

    def _jump(self, goal: int) -> None:
        length, streams = self._next_length(goal - self.elapsed), self._streams
        if after := self._jumper.call(self._now, length):
            self._snapshot = None
            self._now = after
            self._longest_jump = max(self._longest_jump, 4 * length)
            if streams and not after.streams:
                self._try_streams(streams, length, max(goal, self._expected_until) - after.elapsed)
        elif self._tries_whole_jumps:
            self._tries_whole_jumps = False
            if length > self._longest_jump:
                self._jumper.work = 0
                self._now.store.clear_frames()
        elif streams and self._now.streams and streams.has_fallen_behind(length):
            self._start_afresh()

    def _try_streams(self, streams: Streams, length: int, left: int) -> None:
        kernels = streams.kernels_to_try(self._rule.form, length, left)
        if not (kernels and self._now.store.keep_drifts(True)):
            return
        if (pair := self._paired(kernels)) and streams.begin(pair, length):
            self._longest_jump = length  # so that the trial's jumps are the run's too
        else:
            self._now.store.keep_drifts(False)

    def _next_length(self, left: int) -> int:
        """Jumps double, so a run has a whole generation to show that is not far behind its work.

        But until one takes more than a call, they are tried whole. The low bits of the count go
        first, while the pattern is small. Where two rules take turns, only a single generation may
        start on the second.
        """
        left -= left % self._turns
        if not left or self.elapsed % self._turns:
            return 1
        lowest_bit = left & -left
        return lowest_bit if self._tries_whole_jumps else min(lowest_bit, self._longest_jump)

    def _paired(self, kernels: Kernels | None) -> Root | None:
        pair = self._now.store.pair(self._now.node)
        return self._now._replace(node=pair, streams=kernels) if pair else None
