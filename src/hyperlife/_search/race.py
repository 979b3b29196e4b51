"""Gives the methods their turns on the workers, until one of them has searched everything."""

import math
import threading
import uuid
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import compress
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._analysis.workers import Pause, Workers
from .._base.caching import cached_property
from .._base.memory import Memory
from .._base.signals import uninterrupted
from . import backtracking, sat
from .problem import Problem
from .turns import Outcome, Piece, Turn

Goal = Literal["first", "smallest", "all", "count"]
Values = NDArray[np.uint8]  # a row for each solution

SAT, BACKTRACKING = METHODS = "sat", "backtracking"
_SECONDS_BETWEEN_NEWS = 0.1
_MOST_VALUES_A_TURN = 2**22
# Efforts are in about seconds. The favoured method has a head start, and then the larger share.
_HEAD_START, _SHARE_OF_OTHER = 0.5, 0.25
_FIRST_TURN = {SAT: 0.25, BACKTRACKING: 0.001}
_LONGEST_SAT_TURN = 4.0
# A checkpoint cannot hold what SAT has learnt, only which pieces it has finished.
_SAT_SPLITS_AFTER, _SAT_PIECES_LATER = 60.0, 8
_SECONDS_KEPT_IDLE = 60


@dataclass
class Standing:
    """How far a search has come. A checkpoint holds just this. An answer is a byte a variable."""

    pieces: dict[str, list[Piece]] = field(default_factory=lambda: {m: [Piece()] for m in METHODS})
    counted: int = 0  # by backtracking
    known: set[bytes] = field(default_factory=set)  # the answers that SAT has found
    given: list[bytes] = field(default_factory=list)  # those given out, where they are kept
    max_population: int | None = None

    @property
    def is_finished(self) -> bool:
        return not all(self.pieces.values())

    @property
    def count(self) -> int:
        """Of all solutions, once it is finished."""
        return len(self.known) if self.pieces[BACKTRACKING] else self.counted

    @property
    def share_searched(self) -> float:
        left = min(sum(piece.share for piece in pieces) for pieces in self.pieces.values())
        return max(0.0, 1 - left)


class Race:
    def __init__(
        self, problem: Problem, goal: Goal, standing: Standing, favoured: str, keeps_answers: bool
    ) -> None:
        self._problem, self._goal, self._standing = problem, goal, standing
        self._favoured, self._keeps_answers = favoured, keeps_answers
        self._spent = dict.fromkeys(METHODS, 0.0)
        self._running: dict[Future[Outcome], tuple[str, Turn]] = {}
        self._found = 0

    def run(self, workers: Workers) -> Generator[Values, None, None]:
        """The new answers, or none, about ten times a second. It closes the workers."""
        with ExitStack() as undo:
            # Waiting for a worker blocks, and a race takes results in whatever order they come.
            waiters = undo.enter_context(ThreadPoolExecutor(2**16, "hyperlife-search"))
            undo.callback(workers.close)
            solvers = undo.enter_context(closing(_Solvers(uuid.uuid4().hex)))
            while not self._standing.is_finished:
                while len(self._running) < workers.threads() and (chosen := self._next(workers)):
                    batch = partial(_take, solvers, self._problem, *chosen)
                    self._running[waiters.submit(workers.start(batch))] = chosen
                    self._spent[chosen[0]] += chosen[1].effort
                done = wait(self._running, _SECONDS_BETWEEN_NEWS, FIRST_COMPLETED).done
                answers = np.empty((0, len(self._problem.answer)), np.uint8)
                if future := next(iter(done), None):
                    outcome, threads = future.result(), workers.threads()
                    with uninterrupted():
                        answers = self._take_in(*self._running.pop(future), outcome, threads)
                yield answers

    def _next(self, workers: Workers) -> tuple[str, Turn] | None:
        """A turn for the method that is behind, or else for the favoured one."""
        standing, spent = self._standing, self._spent
        (other,) = set(METHODS) - {self._favoured}
        is_behind = spent[other] < _SHARE_OF_OTHER * (spent[self._favoured] - _HEAD_START)
        for method in [other] * is_behind + [self._favoured]:
            if method == BACKTRACKING and not backtracking.can_run():
                self._favoured, spent[BACKTRACKING] = SAT, math.inf
                return self._next(workers)
            taken = [turn.piece for each, turn in self._running.values() if each == method]
            piece = next((p for p in reversed(standing.pieces[method]) if p not in taken), None)
            if piece is None or (method == SAT and taken and len(taken) >= self._most_sat_solvers):
                continue
            longest = _LONGEST_SAT_TURN if method == SAT else workers.seconds_a_batch / 2
            effort = min(max(_FIRST_TURN[method], spent[method] / 2 / workers.threads()), longest)
            known = frozenset(standing.known if method == SAT else ())
            return method, Turn(piece, effort, self._wanted(method), standing.max_population, known)
        return None

    def _wanted(self, method: str) -> int:
        most = _MOST_VALUES_A_TURN // self._problem.size + 1
        if self._goal == "count":
            return most if method == SAT else 0
        return min(most, 1 + self._found) if self._goal == "all" else 1

    def _take_in(self, method: str, turn: Turn, outcome: Outcome, threads: int) -> Values:
        """Bring the standing up to date, and give the answers that are new."""
        standing, pieces = self._standing, self._standing.pieces[method]
        self._spent[method] += outcome.effort - turn.effort
        pieces.remove(turn.piece)
        if outcome.rest is not None and method == SAT:
            pieces[:0] = self._sat_pieces(outcome.rest, len(pieces), threads)
        elif outcome.rest is not None:
            pieces.append(outcome.rest)
            while len(pieces) < 2 * threads - 1 and (halves := pieces[-1].halves()):
                pieces[-1:] = halves
        values = np.frombuffer(b"".join(outcome.solutions), np.uint8).reshape(
            -1, self._problem.size
        )
        answers = [row.tobytes() for row in values[:, self._problem.answer]]
        is_new = np.array([answer not in standing.known for answer in answers], np.bool_)
        if method == SAT:
            standing.known.update(answers)
            for number, solution in enumerate(outcome.solutions):
                is_new[number] &= any(p.holds(solution) for p in standing.pieces[BACKTRACKING])
        else:
            standing.counted += outcome.counted
        populations = values[:, self._problem.occupied].sum(axis=1)
        if standing.max_population is not None:
            is_new &= populations <= standing.max_population
        if self._goal == "smallest" and is_new.any():
            standing.max_population = int(populations[is_new].min()) - 1
        if self._goal == "first" and is_new.any():
            pieces.clear()
        if self._keeps_answers and self._goal != "count" and is_new.any():
            del standing.given[: 0 if self._goal == "all" else None]
            standing.given += compress(answers, is_new)
        self._found += int(is_new.sum())
        return values[is_new][:, self._problem.answer]

    def _sat_pieces(self, piece: Piece, others: int, threads: int) -> tuple[Piece, ...]:
        """The piece, in halves if there are too few."""
        wanted = threads if self._favoured == SAT else int(threads * _SHARE_OF_OTHER)
        if self._spent[SAT] > _SAT_SPLITS_AFTER:
            wanted = max(wanted, _SAT_PIECES_LATER)
        return (others + 1 < wanted and sat.halves(self._problem, piece)) or (piece,)

    @cached_property
    def _most_sat_solvers(self) -> int:
        return Memory().limit // sat.memory_for(self._problem)


class _Solvers:
    """The solvers of one search in one process. They keep what they learn between turns."""

    def __init__(self, name: str, *, is_remote: bool = False) -> None:
        self._name, self._is_remote = name, is_remote
        self._lock = threading.Lock()
        self._idle: dict[str, list[Any]] = {method: [] for method in METHODS}
        self._busy: set[Any] = set()
        self._is_closed = False
        self._expiry = threading.Timer(0, int)

    def __reduce__(self) -> tuple[object, ...]:
        return _remote_solvers, (self._name,)

    def take(self, problem: Problem, method: str, turn: Turn) -> Outcome:
        with self._lock:
            idle = self._idle[method]
            solver = idle.pop() if idle else _SOLVERS[method](problem)
            self._busy.add(solver)
            if self._is_closed:
                solver.interrupt()
        try:
            outcome: Outcome = solver.take(turn)
            return outcome
        finally:
            with self._lock:
                self._busy.remove(solver)
                idle.append(solver)
                if self._is_remote:  # where nobody says that the search is over
                    self._expiry.cancel()
                    self._expiry = threading.Timer(_SECONDS_KEPT_IDLE, self._drop_idle)
                    self._expiry.daemon = True
                    self._expiry.start()
            if self._is_closed:
                self._drop_idle()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for solver in self._busy:
                solver.interrupt()
        self._drop_idle()

    def _drop_idle(self) -> None:
        with self._lock:
            for idle in self._idle.values():
                while idle:
                    idle.pop().close()


_SOLVERS: dict[str, Any] = {SAT: sat.SatSolver, BACKTRACKING: backtracking.Backtracker}


@lru_cache(16)
def _remote_solvers(name: str) -> _Solvers:
    return _Solvers(name, is_remote=True)


def _take(solvers: _Solvers, problem: Problem, method: str, turn: Turn, pause: Pause) -> Outcome:
    pause()
    return solvers.take(problem, method, turn)
