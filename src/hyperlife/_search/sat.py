"""The SAT method: a problem as clauses in CaDiCaL.

CaDiCaL holds the interpreter's lock and ignores Ctrl-C, so it gets a process. That starts sooner
for never importing NumPy, so this module does not either.

A literal here is a variable's number, or its negative. Variable 1 is true, so false is -1.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from .._analysis.worker_process import WorkerProcess
from . import SearchPiece, SolverTurn, TurnResult

if TYPE_CHECKING:
    from .problem import SearchProblem, VariableArray

# A count in unary: literal i says that it is above i.
Unary = tuple[int, ...]

# Start from dead cells, stay in the mode that suits problems with solutions, and keep the counts'
# variables. Together these find predecessors several times sooner than the defaults.
_OPTIONS = {"phase": 0, "stabilizeonly": 1, "elim": 0}
_PROPAGATIONS_A_SECOND = 4e6
_SECONDS_A_VARIABLE = 1e-7  # to read one solution
_FIRST_CONFLICTS = 1000
_LARGEST_TOTALIZER = 500_000  # inputs times outputs
_BYTES_A_PROCESS, _BYTES_A_NEIGHBOUR = 50_000_000, 1500
_LONGEST_TURN_HERE = 0.1  # where no process can be started


class Description(NamedTuple):
    """A `SearchProblem` in plain lists of literals."""

    size: int
    tables: list[tuple[list[list[int]], list[list[tuple[int, int]]]]]  # rows, (column, sign) lists
    counts: list[tuple[list[list[int]], tuple[int, ...], tuple[int, ...]]]
    answer: list[int]
    occupied: list[int]


def described(problem: "SearchProblem") -> Description:
    from .problem import FALSE, TableConstraint

    def literals(variables: "VariableArray") -> Any:
        numbers = variables.copy()
        numbers[variables == FALSE] = -1
        return numbers.tolist()

    tables, counts = [], []
    for each in problem.constraints:
        if isinstance(each, TableConstraint):
            tables.append((literals(each.variables), each.clauses()))
        else:
            counts.append((literals(each.variables), each.birth, each.survival))
    return Description(
        problem.size, tables, counts, literals(problem.answer), literals(problem.occupied)
    )


def halves(problem: "SearchProblem", piece: SearchPiece) -> list[SearchPiece]:
    """Split on the cells in the middle of the sweep, which bear on the most others."""
    from .problem import FALSE

    cells, depth = sorted(set(problem.occupied.tolist()) - {FALSE}), len(piece.path)
    if depth >= len(cells):
        return [piece]
    from_middle = sorted(range(len(cells)), key=lambda index: abs(index - len(cells) // 2))
    variable = cells[from_middle[depth]]
    return [SearchPiece((*piece.path, 2 * variable + value), depth + 1) for value in (0, 1)]


def memory_for(problem: "SearchProblem", solvers: int = 1) -> int:
    """About how many bytes they take."""
    neighbours = sum(constraint.variables.size for constraint in problem.constraints)
    return solvers * _BYTES_A_NEIGHBOUR * neighbours + (solvers - 1) * _BYTES_A_PROCESS


class SatSolver(WorkerProcess["ClauseSolver"]):
    def __init__(self, problem: Description) -> None:
        make = partial(ClauseSolver, problem)
        super().__init__(make, partial(make, _LONGEST_TURN_HERE))

    def take(self, turn: SolverTurn) -> TurnResult:
        return self.call(partial(ClauseSolver.take, turn=turn))


class ClauseSolver:
    """It keeps what it learns from turn to turn, and never finds an answer twice."""

    def __init__(self, problem: Description, longest_turn: float = float("inf")) -> None:
        from pysat.solvers import Cadical195

        self._problem, self._last, self._longest_turn = problem, problem.size, longest_turn
        self._solver: Any = Cadical195()
        self._solver.configure(_OPTIONS)
        self._add = self._solver.add_clause
        self._sums: dict[tuple[Unary, Unary, int], Unary] = {}
        self._blocked: set[bytes] = set()
        self._unreported: dict[bytes, bytes] = {}  # until a turn shows that its caller has heard
        self._population: Unary = ()
        self._max_population = len(problem.occupied)
        self._add([1])
        self._add([1, self._last])  # so that a solution has a value for every variable
        for rows, clauses in problem.tables:
            for row in rows:
                for clause in clauses:
                    self._add([sign * row[column] for column, sign in clause])
        for rows, birth, survival in problem.counts:
            self._add_counts(rows, birth, survival)
        self._sums.clear()

    def take(self, turn: SolverTurn) -> TurnResult:
        for answer in turn.known - self._blocked:
            self._block(answer)
        found = self._unreported = {
            a: v for a, v in self._unreported.items() if a not in turn.known
        }
        if turn.max_population is not None and turn.max_population < self._max_population:
            self._limit_population(turn.max_population)
        (piece,) = turn.pieces
        assumptions = [each >> 1 if each & 1 else -(each >> 1) for each in piece.path]
        start, reading, spent = self._work()[0], 0.0, 0.0
        budget = min(turn.effort, self._longest_turn)
        while spent < budget and len(found) < turn.wanted:
            effort, conflicts = self._work()
            left = int((budget - spent) * conflicts / effort) if effort else 0
            self._solver.conf_budget(max(_FIRST_CONFLICTS, min(left, 4 * conflicts)))
            status = self._solver.solve_limited(assumptions)
            if status:
                self._keep(self._solver.get_model())
                reading += _SECONDS_A_VARIABLE * self._last
            spent = self._work()[0] - start + reading
            if status is False:
                return TurnResult([], spent, list(found.values()))
        return TurnResult([piece], spent, list(found.values()))

    def _work(self) -> tuple[float, int]:
        figures = self._solver.accum_stats()
        return figures["propagations"] / _PROPAGATIONS_A_SECOND, figures["conflicts"]

    def _keep(self, model: list[int]) -> None:
        values = bytes([0, *(literal > 0 for literal in model[: self._problem.size - 1])])
        answer = bytes(values[max(0, literal)] for literal in self._problem.answer)
        self._unreported[answer] = values
        self._block(answer)

    def _block(self, answer: bytes) -> None:
        self._blocked.add(answer)
        self._add(
            [-v if value else v for v, value in zip(self._problem.answer, answer, strict=True)]
        )

    def _add_counts(
        self, rows: list[list[int]], birth: tuple[int, ...], survival: tuple[int, ...]
    ) -> None:
        """The last sum gets no variables: clauses on its two parts say what it gives."""
        most = min(len(rows[0]) - 2, 1 + max([0, *birth, *survival]))
        implications = list(_implications([(n in birth, n in survival) for n in range(most + 1)]))
        for cell, lives, *neighbours in rows:
            outer, level = self._parts(neighbours, most)
            a, b = ([1, *part, *[-1] * (most + 1)] for part in (outer, level))  # at least so many
            for low, high, state, fate in implications:
                if 1 in (head := (-state * cell or -1, fate * lives)):
                    continue
                for least in range(max(0, low - len(outer)), min(low, len(level)) + 1):
                    from_low = (*head, -a[low - least], -b[least])
                    if high > most:
                        self._add(from_low)
                        continue
                    for greatest in range(least, min(len(level) + 1, least + high - low)):
                        self._add((*from_low, a[high - greatest], b[greatest + 1]))

    def _parts(self, neighbours: Sequence[int], most: int) -> tuple[Unary, Unary]:
        """The sums of the slabs before and after a cell, which cells share, and of its own slab."""
        slab, spare = divmod(len(neighbours) + 1, 3)
        if spare or slab == 1:
            half = len(neighbours) // 2
            return self._total(neighbours[:half], most), self._total(neighbours[half:], most)
        before, after = self._total(neighbours[:slab], most), self._total(neighbours[-slab:], most)
        level = self._sum(*self._parts(neighbours[slab:-slab], most), most)
        return self._sum(before, after, most), level

    def _total(self, literals: Sequence[int], most: int) -> Unary:
        """A totalizer, which counts up to `most`."""
        if len(literals) == 1:
            return () if literals[0] == -1 else (literals[0],)
        cut = len(literals) // 2 if len(literals) % 3 else len(literals) // 3 * 2
        return self._sum(self._total(literals[:cut], most), self._total(literals[cut:], most), most)

    def _sum(self, first: Unary, second: Unary, most: int) -> Unary:
        first, second = sorted((first, second))
        if first and (first, second, most) not in self._sums:
            self._sums[first, second, most] = self._new_sum(first, second, most)
        return self._sums[first, second, most] if first else second

    def _new_sum(self, first: Unary, second: Unary, most: int) -> Unary:
        length = min(most, len(first) + len(second))
        total = tuple(range(self._last + 1, self._last + 1 + length))
        self._last += length
        a, b, add = (1, *first, -1), (1, *second, -1), self._add
        for i in range(len(first) + 1):
            for j in range(min(len(second), length - i) + 1):
                if i + j:
                    add((-a[i], -b[j], total[i + j - 1]))
                if i + j < length:
                    add((a[i + 1], b[j + 1], -total[i + j]))
        return total

    def _limit_population(self, most: int) -> None:
        """A search only ever lowers the limit, so the first totalizer serves to the end."""
        cells = [literal for literal in self._problem.occupied if literal != -1]
        self._max_population = most
        if most < 0:
            self._add([-1])
        elif most >= len(cells):
            return
        elif self._population or len(cells) * most <= _LARGEST_TOTALIZER:
            self._population = self._population or self._total(cells, most + 1)
            self._add([-self._population[most]])
        else:
            from pysat.card import CardEnc, EncType

            limit = CardEnc.atmost(cells, most, self._last, encoding=EncType.kmtotalizer)
            self._last = max(self._last, limit.nv)
            self._solver.append_formula(limit.clauses)


def _implications(fates: list[tuple[bool, bool]]) -> Iterator[tuple[int, int, int, int]]:
    """Counts from `low` to below `high`, in a state, give a fate. Dead is -1, and either is 0."""
    for fate in (False, True):
        either = set()
        for state, states in ((0, (0, 1)), (-1, (0,)), (1, (1,))):
            gives = [all(each[s] == fate for s in states) for each in fates]
            for is_given, run in groupby(range(len(fates)), gives.__getitem__):
                counts = list(run)
                if is_given and (bounds := (counts[0], counts[-1] + 1)) not in either:
                    yield *bounds, state, 1 if fate else -1
                    if not state:
                        either.add(bounds)
