"""The backtracking method: runs turns in the kernel."""

from collections import deque
from contextlib import suppress

import numpy as np

from .._base.errors import KernelError
from .._compiler import load_kernels
from .._compiler.records import dtype_of, on_host
from . import kernel
from .turns import SearchPiece, SolverTurn, TurnResult
from .wiring import Wiring

_KERNEL = "_search.kernel"
_WORK_A_SECOND = 3e8
# A piece gets at least so much work at a time, and so many times what resuming it may take.
_LEAST_WORK, _REPLAYS = 100_000, 4
_STRETCHES = 512  # it gets this part of all the work so far
_FIRST_MEMO_BITS, _MOST_MEMO_BYTES = 12, 2**26


def can_run() -> bool:
    """It loads the kernel, which only the main thread can break off."""
    with suppress(KernelError):
        return bool(load_kernels(_KERNEL))
    return False


class Backtracker:
    def __init__(self, wiring: Wiring) -> None:
        self._weights, self._work = wiring.weights, 0
        size, arrays = len(wiring.weights) // 2, wiring.arrays
        key_words = 1 + -(-int(np.diff(arrays["first_frontier"]).max()) // 64)
        self._search = kernel.Search(
            size=size,
            constraints=len(arrays["first_readings"]),
            values=np.arange(size + 1).astype(np.uint8),  # which sets the two constants
            readings=arrays["first_readings"].copy(),
            trail=np.zeros(size + 1, np.int32),
            active=np.zeros(len(arrays["uses"]) + 1, np.int32),
            decisions=np.zeros(size, dtype_of(kernel.Decision)),
            keys=np.zeros(len(arrays["first_frontier"]) * key_words, np.int64),
            key_words=key_words,
            **arrays,
        )
        _new_memo(self._search, _FIRST_MEMO_BITS)

    def take(self, turn: SolverTurn) -> TurnResult:
        """The pieces go in rotation, and each sheds a branch whenever its time is up.

        No hopeless corner of the tree then holds up a find elsewhere, and a proof loses nothing.
        """
        search, cells = self._search, int(self._weights.sum())
        # Without a limit, frontiers that differ only in the population so far are alike.
        limit = cells if turn.max_population is None else min(turn.max_population, cells)
        search.weights, search.max_population = self._weights * (limit < cells), limit
        search.solutions = solutions = np.empty((turn.wanted + 1, search.size), np.uint8)
        search.wanted, search.counted, search.work = turn.wanted, 0, 0
        _grow_memo(search)
        pieces, budget = deque(turn.pieces if limit >= 0 else ()), turn.effort * _WORK_A_SECOND
        least = max(_LEAST_WORK, _REPLAYS * len(on_host(search.uses)), self._work // _STRETCHES)
        explore, work = load_kernels(_KERNEL)["explore"], 0
        literals = on_host(search.decisions)["literal"]
        while pieces and work < budget and search.counted < (turn.wanted or kernel.MOST_COUNTED):
            path, floor = pieces.popleft()
            literals[: len(path)] = path
            until = min(budget, work + least) if turn.most_pieces > 1 else budget
            depth, work = explore(search, len(path), floor, int(until)), search.work
            if depth != kernel.FINISHED:
                rest = SearchPiece(tuple(literals[:depth].tolist()), floor)
                pieces += (len(pieces) + 1 < turn.most_pieces and rest.halves()) or [rest]
        self._work += work
        found = [row.tobytes() for row in solutions[: search.counted * bool(turn.wanted)]]
        return TurnResult(list(pieces), work / _WORK_A_SECOND, found, search.counted)

    def interrupt(self) -> None:
        """A turn is short enough to wait for."""

    def close(self) -> None:
        """It holds nothing but memory."""


def _grow_memo(search: kernel.Search) -> None:
    bits = 64 - search.memo_shift
    if search.kept > 2**bits and 4 * on_host(search.memo).nbytes <= _MOST_MEMO_BYTES:
        _new_memo(search, bits + 2)


def _new_memo(search: kernel.Search, bits: int) -> None:
    search.memo = np.zeros(search.key_words + 1 << bits, np.int64)
    search.memo_shift, search.kept = 64 - bits, 0
