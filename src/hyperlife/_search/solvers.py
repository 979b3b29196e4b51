"""Keeps each method's solvers between turns, with all that they have learnt."""

import threading
from functools import lru_cache
from typing import Any

from .._base.threads import Pause
from .backtracking import Backtracker
from .problem import SearchProblem
from .sat import SatSolver, described
from .turns import SolverTurn, TurnResult
from .wiring import wired

SAT, BACKTRACKING = METHODS = "sat", "backtracking"
# What readies a problem for a method, once in each process, and what takes turns at the result.
_PREPARERS = {SAT: described, BACKTRACKING: wired}
_SOLVERS: dict[str, Any] = {SAT: SatSolver, BACKTRACKING: Backtracker}
_SECONDS_KEPT_IDLE = 60


class Solvers:
    """Those of one search in one process. Pickled, it stands for the receiving process's own."""

    def __init__(self, name: str, *, is_remote: bool = False) -> None:
        self._name, self._is_remote = name, is_remote
        self._lock, self._preparing = threading.Lock(), threading.Lock()
        self._prepared: dict[str, object] = {}
        self._idle: dict[str, list[Any]] = {method: [] for method in METHODS}
        self._busy: set[Any] = set()
        self._is_closed = False
        self._expiry = threading.Timer(0, int)

    def __reduce__(self) -> tuple[object, ...]:
        return _remote_solvers, (self._name,)

    def take(
        self, problem: SearchProblem, method: str, turn: SolverTurn, pause: Pause
    ) -> TurnResult:
        """A batch for the workers. The solver that was idle last takes it, or a new one."""
        with self._preparing:
            pause()
            if method not in self._prepared:
                self._prepared[method] = _PREPARERS[method](problem)
        with self._lock:
            idle = self._idle[method]
            solver = idle.pop() if idle else _SOLVERS[method](self._prepared[method])
            self._busy.add(solver)
            if self._is_closed:
                solver.interrupt()
        try:
            result: TurnResult = solver.take(turn)
            return result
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


@lru_cache(16)
def _remote_solvers(name: str) -> Solvers:
    return Solvers(name, is_remote=True)
