"""Gives the methods their turns on the workers, until one of them has searched everything."""

import threading
import uuid
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import compress
from time import monotonic
from typing import Any, Literal

import numpy as np

from .._analysis.workers import Workers
from .._base.machine import Memory
from .._base.signals import uninterrupted
from .._base.threads import Pause
from . import SearchPiece, SolverTurn, TurnResult, backtracking, sat
from .problem import SearchProblem
from .question import SearchQuestion

Goal = Literal["first", "smallest", "all", "count"]

SAT, BACKTRACKING = METHODS = "sat", "backtracking"
# What readies a problem for a method, once in each process, and what takes turns at the result.
_PREPARERS = {SAT: sat.described, BACKTRACKING: backtracking.wired}
_SOLVERS: dict[str, Any] = {SAT: sat.SatSolver, BACKTRACKING: backtracking.Backtracker}
_SECONDS_KEPT_IDLE = 60
_SECONDS_BETWEEN_NEWS = 0.1
_MOST_VALUES_A_TURN = 2**22
# Efforts are in about seconds. SAT's first turn is put off by as much as it costs to start.
_START_UP = {SAT: 0.1, BACKTRACKING: 0.0}
_FIRST_TURN = {SAT: 0.25, BACKTRACKING: 0.005}
_LONGEST_SAT_TURN = 4.0
# How many pieces backtracking keeps in rotation, if their paths fit in so many literals.
_ROTATED = {"first": 1024, "smallest": 1024, "all": 64, "count": 1}
_MOST_LITERALS = 2**21
# A checkpoint cannot hold what SAT has learnt, only which pieces it has finished.
_SAT_SPLITS_AFTER, _SAT_PIECES_LATER = 60.0, 8


@dataclass
class Standing:
    """How far a search has come. A checkpoint holds just this. An answer is a byte a variable."""

    pieces: dict[str, list[SearchPiece]] = field(
        default_factory=lambda: {m: [SearchPiece()] for m in METHODS}
    )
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
    keeps_answers = False  # in the standing, for a checkpoint to give out again

    def __init__(
        self, question: SearchQuestion, goal: Goal, max_population: int | None, memory: Memory
    ) -> None:
        self.goal, self._memory, self.started = goal, memory, monotonic()
        self.problem = question.problem(
            wants_all=goal in ("all", "count"), any_phase=goal == "first" and max_population is None
        )
        memory.require(sat.memory_for(self.problem), "The search")
        self.standing = Standing(max_population=max_population)
        share = question.share_of_sat(is_counting=goal == "count")
        self._shares = {SAT: share, BACKTRACKING: 1 - share}
        self._spent = dict.fromkeys(METHODS, 0.0)
        self._running: dict[Future[TurnResult], tuple[str, SolverTurn]] = {}
        self._found = 0

    @property
    def effort_spent(self) -> float:
        """By the turns that have ended."""
        return sum(self._spent.values()) - sum(turn.effort for _, turn in self._running.values())

    def run(self, workers: Workers) -> Generator[list[bytes], None, None]:
        """The new answers, or none, at least ten times a second. It closes the workers."""
        with ExitStack() as undo:
            # Waiting for a worker blocks, and a race takes results in whatever order they come.
            waiters = undo.enter_context(ThreadPoolExecutor(2**16, "hyperlife-search"))
            undo.callback(workers.close)
            solvers = undo.enter_context(closing(Solvers(uuid.uuid4().hex)))
            while not self.standing.is_finished:
                threads = workers.threads()
                while len(self._running) < threads and (method := self._next_method()):
                    turn = self._turn(method, threads, workers.seconds_a_batch)
                    batch = partial(solvers.take, self.problem, method, turn)
                    self._running[waiters.submit(workers.start(batch))] = method, turn
                    self._spent[method] += turn.effort
                done = wait(self._running, _SECONDS_BETWEEN_NEWS, FIRST_COMPLETED).done
                answers = []
                if future := next(iter(done), None):
                    result = future.result()
                    with uninterrupted():
                        method, turn = self._running.pop(future)
                        self._replace_pieces(method, turn, result, threads)
                        answers = self._new_answers(method, result)
                yield answers

    def _next_method(self) -> str | None:
        """The one that is behind with its share. Backtracking also fills any spare worker."""
        if self._shares[BACKTRACKING] and not backtracking.can_run():
            self._shares = {SAT: 1.0, BACKTRACKING: 0.0}
        ours, theirs = (self._spent[method] + _START_UP[method] for method in METHODS)
        is_due = ours * self._shares[BACKTRACKING] <= theirs * self._shares[SAT]
        if is_due and self._shares[SAT] and self._waiting(SAT):
            solvers = 1 + sum(method == SAT for method, _ in self._running.values())
            if solvers == 1 or self._memory.fits(sat.memory_for(self.problem, solvers)):
                return SAT
        return BACKTRACKING if self._shares[BACKTRACKING] and self._waiting(BACKTRACKING) else None

    def _waiting(self, method: str) -> list[SearchPiece]:
        turns = [turn for each, turn in self._running.values() if each == method]
        taken = {id(piece) for turn in turns for piece in turn.pieces}
        return [piece for piece in self.standing.pieces[method] if id(piece) not in taken]

    def _turn(self, method: str, threads: int, seconds_a_batch: float) -> SolverTurn:
        """Turns lengthen as the search goes on, and so may the solutions that one gives."""
        standing, goal, size = self.standing, self.goal, self.problem.size
        effort = max(_FIRST_TURN[method], self._spent[method] / 2 / threads)
        most = _MOST_VALUES_A_TURN // size + 1
        wanted = {"count": most * (method == SAT), "all": min(most, 1 + self._found)}.get(goal, 1)
        waiting, limit = tuple(self._waiting(method)), standing.max_population
        if method == SAT:
            known = frozenset(standing.known)
            return SolverTurn(waiting[:1], min(effort, _LONGEST_SAT_TURN), wanted, limit, known)
        # Some pieces stay behind, so that a worker that finishes early finds more.
        total = len(standing.pieces[method])
        pieces = waiting[: max(1, total // (2 * threads - 1))]
        room = max(4 * threads - 3, min(_ROTATED[goal], _MOST_LITERALS // size)) - total
        effort, most_pieces = min(effort, seconds_a_batch / 2), len(pieces) - (-room // threads)
        if threads > 1 and total < 4 * threads:  # others may soon want a part of these
            effort /= 4
        return SolverTurn(pieces, effort, wanted, limit, most_pieces=most_pieces)

    def _replace_pieces(
        self, method: str, turn: SolverTurn, result: TurnResult, threads: int
    ) -> None:
        self._spent[method] += result.effort - turn.effort
        taken = set(map(id, turn.pieces))
        pieces = [piece for piece in self.standing.pieces[method] if id(piece) not in taken]
        pieces += result.rest
        if method == SAT and result.rest:
            wanted = round(threads * self._shares[SAT])
            if self._spent[SAT] > _SAT_SPLITS_AFTER:
                wanted = max(wanted, _SAT_PIECES_LATER)
            if len(pieces) < wanted:
                pieces[-1:] = sat.halves(self.problem, pieces[-1])
        self.standing.pieces[method] = pieces

    def _new_answers(self, method: str, result: TurnResult) -> list[bytes]:
        """Note what was found, and leave out what the other method has found already."""
        standing, problem, goal = self.standing, self.problem, self.goal
        values = np.frombuffer(b"".join(result.solutions), np.uint8).reshape(-1, problem.size)
        answers = [row.tobytes() for row in values[:, problem.answer]]
        is_new = np.array([answer not in standing.known for answer in answers], np.bool_)
        standing.counted += result.counted
        if method == SAT:
            standing.known.update(answers)
            for number, solution in enumerate(result.solutions if goal == "all" else ()):
                is_new[number] &= any(p.holds(solution) for p in standing.pieces[BACKTRACKING])
        populations = values[:, problem.occupied].sum(axis=1)
        if standing.max_population is not None:
            is_new &= populations <= standing.max_population
        if goal == "count" or not is_new.any():
            return []
        if goal == "first":
            standing.pieces[method] = []
        elif goal == "smallest":
            standing.max_population = int(populations[is_new].min()) - 1
            standing.given.clear()
        answers = list(compress(answers, is_new))
        if self.keeps_answers:
            standing.given += answers
        self._found += len(answers)
        return answers


class Solvers:
    """Keeps one search's solvers between turns, with all that they have learnt.

    Pickled, it stands for the receiving process's own.
    """

    def __init__(self, name: str, *, is_remote: bool = False) -> None:
        self._name, self._is_remote = name, is_remote
        self._lock = threading.Lock()
        self._prepared: dict[str, object] = {}
        self._idle: dict[str, list[Any]] = {method: [] for method in METHODS}
        self._processes: set[sat.SatSolver] = set()
        self._is_closed = False
        self._expiry = threading.Timer(0, int)

    def __reduce__(self) -> tuple[object, ...]:
        return _remote_solvers, (self._name,)

    def take(
        self, problem: SearchProblem, method: str, turn: SolverTurn, pause: Pause
    ) -> TurnResult:
        """A batch for the workers. The solver that was idle last takes it, or a new one."""
        with self._lock:
            if self._is_closed:
                raise InterruptedError
            if method not in self._prepared:
                self._prepared[method] = _PREPARERS[method](problem)
            idle = self._idle[method]
            solver = idle.pop() if idle else _SOLVERS[method](self._prepared[method])
            if method == SAT:
                self._processes.add(solver)
        try:
            result: TurnResult = solver.take(turn)
            return result
        finally:
            with self._lock:
                self._idle[method].append(solver)
                if self._is_remote:  # where nobody says that the search is over
                    self._expiry.cancel()
                    self._expiry = threading.Timer(_SECONDS_KEPT_IDLE, self._drop_idle)
                    self._expiry.daemon = True
                    self._expiry.start()

    def close(self) -> None:
        """End SAT's turns. Those of backtracking are short enough to wait for."""
        with self._lock:
            self._is_closed = True
            for solver in self._processes:
                solver.close()

    def _drop_idle(self) -> None:
        with self._lock:
            for solver in self._idle[SAT]:
                solver.close()
            self._idle = {method: [] for method in METHODS}


@lru_cache(16)
def _remote_solvers(name: str) -> Solvers:
    return Solvers(name, is_remote=True)
