"""The SAT method. CaDiCaL holds the interpreter's lock and ignores Ctrl-C, so it gets a process."""

from functools import partial

import numpy as np

from .._analysis.worker_process import WorkerDiedError, WorkerProcess
from .._base.errors import ResourceError
from . import SearchPiece, SolverTurn, TurnResult
from .clauses import ClauseSolver, Description, take_here
from .problem import (
    FALSE,
    CountConstraint,
    SearchProblem,
    TableConstraint,
    Truths,
    VariableArray,
    completable,
)

_MOST_DEATHS = 3  # of the processes that take one turn
_BYTES_A_PROCESS, _BYTES_A_NEIGHBOUR = 50_000_000, 1500


class SatSolver:
    def __init__(self, problem: Description) -> None:
        self._problem = problem
        self._process: WorkerProcess | None = None
        self._here: ClauseSolver | None = None  # where no process can be started
        self._is_closed = False

    def take(self, turn: SolverTurn) -> TurnResult:
        for _ in range(_MOST_DEATHS):
            description = None
            if self._process is None and self._here is None:
                try:
                    self._process = WorkerProcess()
                    description = self._problem
                except OSError:
                    self._here = ClauseSolver(self._problem)
            if self._here:
                return self._here.take(turn._replace(effort=min(turn.effort, 0.1)))
            assert self._process
            try:
                if not self._is_closed:
                    return self._process.call(partial(take_here, description, turn))
            except WorkerDiedError:
                pass
            self.close()
            if self._is_closed:
                break
        raise ResourceError("The SAT solver's process keeps dying. Is there enough memory?")

    def interrupt(self) -> None:
        """From any thread."""
        self._is_closed = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()


def halves(problem: SearchProblem, piece: SearchPiece) -> list[SearchPiece]:
    """Split on the cells in the middle of the sweep, which bear on the most others."""
    cells, depth = np.setdiff1d(problem.occupied, FALSE), len(piece.path)
    if depth >= len(cells):
        return [piece]
    from_middle = np.argsort(abs(np.arange(len(cells)) - len(cells) // 2), stable=True)
    variable = int(cells[from_middle[depth]])
    return [SearchPiece((*piece.path, 2 * variable + value), depth + 1) for value in (0, 1)]


def memory_for(problem: SearchProblem, solvers: int = 1) -> int:
    """About how many bytes they take."""
    neighbours = sum(constraint.variables.size for constraint in problem.constraints)
    return solvers * _BYTES_A_NEIGHBOUR * neighbours + (solvers - 1) * _BYTES_A_PROCESS


def described(problem: SearchProblem) -> Description:
    def literals(variables: VariableArray) -> list:  # type: ignore[type-arg]
        return list(np.where(variables == FALSE, -1, variables).tolist())

    parts = problem.constraints
    tables = [
        (literals(t.variables), _clauses(t.allowed))
        for t in parts
        if isinstance(t, TableConstraint)
    ]
    counts = [
        (literals(c.variables), c.birth, c.survival)
        for c in parts
        if isinstance(c, CountConstraint)
    ]
    return Description(
        problem.size, tables, counts, literals(problem.answer), literals(problem.occupied)
    )


def _clauses(allowed: Truths) -> list[list[tuple[int, int]]]:
    """One against each least set of values that is ruled out, so that all that is forced shows."""
    possible = completable(allowed)
    is_least = ~possible
    for axis in range(allowed.ndim):
        known, unknown = ((slice(None),) * axis + (part,) for part in (slice(1, 3), slice(1)))
        is_least[known] &= possible[unknown]
    return [
        [(column, 1 if digit == 1 else -1) for column, digit in enumerate(digits) if digit]
        for digits in np.argwhere(is_least).tolist()
    ]
