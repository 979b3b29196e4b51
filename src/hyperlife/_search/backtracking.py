"""The backtracking method: lays a problem out in the kernel's arrays, and runs turns on them."""

from collections import deque
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.errors import KernelError
from .._compiler import load_kernels
from .._compiler.records import dtype_of, on_host
from . import SearchPiece, SolverTurn, TurnResult, kernel
from .kernel import CONFLICT, KEY_WORDS, OTHERS
from .problem import FALSE, TRUE, CountConstraint, SearchProblem, TableConstraint, completable

Int64Array = NDArray[np.int64]
# The fields of `kernel.Search` that come from the problem. All threads share them.
Wiring = dict[str, NDArray[Any]]

_KERNEL = "_search.kernel"
_WORK_A_SECOND = 3e8
# A piece gets at least so much work at a time, and so many times what resuming it may take.
_LEAST_WORK, _REPLAYS = 100_000, 4
_STRETCHES = 512  # it gets this part of all the work so far
_FIRST_MEMO_BITS, _MOST_MEMO_BYTES = 12, 2**26
_MOST_TABLED = 8  # neighbours


def can_run() -> bool:
    """It loads the kernel, which only the main thread can break off."""
    with suppress(KernelError):
        return bool(load_kernels(_KERNEL))
    return False


class Backtracker:
    def __init__(self, arrays: Wiring) -> None:
        self._weights, self._work, size = arrays["weights"], 0, len(arrays["rows"])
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
        self._new_memo(_FIRST_MEMO_BITS)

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
        bits = 64 - search.memo_shift
        if search.kept > 2**bits and 4 * on_host(search.memo).nbytes <= _MOST_MEMO_BYTES:
            self._new_memo(bits + 2)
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

    def _new_memo(self, bits: int) -> None:
        search = self._search
        search.memo = np.zeros(search.key_words + 1 << bits, np.int64)
        search.memo_shift, search.kept = 64 - bits, 0


class Meaning(NamedTuple):
    """Of one kind of constraint."""

    forced: Int64Array  # by reading
    amounts: Int64Array  # [column, value]: what it adds to the reading


def wired(problem: SearchProblem) -> Wiring:
    constraints = [*problem.constraints, *problem.shortcuts]
    groups = [each.variables for each in constraints]
    meanings, lengths = list(map(_meaning, constraints)), list(map(len, groups))
    # Constraints that mean the same share their table, which keeps it in the cache.
    tables = {id(each): each.forced for each in meanings}
    starts = dict(zip(tables, _starts(list(map(len, tables.values()))), strict=False))
    readings = np.repeat([starts[id(each)] for each in meanings], lengths)
    widths = np.repeat([group.shape[1] for group in groups], lengths)
    members = np.concatenate([group.ravel() for group in groups])
    owners = np.arange(len(readings)).repeat(widths)
    amounts = np.concatenate(
        [np.tile(each.amounts, (count, 1)) for each, count in zip(meanings, lengths, strict=True)]
    )
    for constant in (FALSE, TRUE):
        np.add.at(readings, owners[members == constant], amounts[members == constant, constant])
    uses, first_use = _uses(members, owners, amounts, problem.size)
    rows = np.unique(problem.rows, return_inverse=True)[1]
    frontiers, first_frontier = _frontiers(rows, members, widths)
    numbers = {
        "forced": np.concatenate(list(tables.values())),
        "first_readings": readings,
        "members": members,
        "first_member": _starts(widths),
        "first_use": first_use,
        "rows": rows,
        "frontiers": frontiers,
        "first_frontier": first_frontier,
        "weights": np.bincount(2 * problem.occupied + 1, minlength=2 * problem.size),
    }
    return {name: array.astype(np.int32) for name, array in numbers.items()} | {"uses": uses}


def _starts(lengths: Any) -> Int64Array:
    """Where each of some lists starts when they are joined, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths)])


def _uses(
    members: Int64Array, owners: Int64Array, amounts: Int64Array, size: int
) -> tuple[Any, Int64Array]:
    """Each literal's uses, in a row. A variable that a constraint holds twice has one for both."""
    is_open, constraints = members > TRUE, owners[-1] + 1
    literals = 2 * members[is_open, None] + (0, 1)
    pairs, which = np.unique(literals * constraints + owners[is_open, None], return_inverse=True)
    uses = np.zeros(len(pairs), dtype_of(kernel.Use))
    uses["constraint"] = pairs % constraints
    uses["amount"] = np.bincount(which.ravel(), amounts[is_open].ravel(), len(pairs))
    return uses, np.searchsorted(pairs, np.arange(2 * size + 1) * constraints)


def _frontiers(
    rows: Int64Array, members: Int64Array, widths: Int64Array
) -> tuple[Int64Array, Int64Array]:
    """Each row's frontier, in a row. One that is too wide for a key is left empty."""
    last = rows.copy()  # the last row that each variable shares a constraint with
    reach = np.maximum.reduceat(rows[members], _starts(widths)[:-1]).repeat(widths)
    np.maximum.at(last, members[members > TRUE], reach[members > TRUE])
    count = rows[-1] + 1
    sizes = np.cumsum(np.bincount(rows + 1, minlength=count + 1) - np.bincount(last + 1))
    narrow = np.flatnonzero(sizes[:count] <= 64 * (KEY_WORDS - 1))
    first, stop = (np.searchsorted(narrow, each, "right") for each in (rows, last))
    variables = np.arange(len(rows)).repeat(stop - first)
    seen_from = narrow[np.arange(len(variables)) + (first - _starts(stop - first)[:-1])[variables]]
    order = np.argsort(seen_from, kind="stable")
    return variables[order], np.searchsorted(seen_from[order], np.arange(count + 1))


def _meaning(constraint: TableConstraint | CountConstraint) -> Meaning:
    if isinstance(constraint, TableConstraint):
        return _table_meaning(constraint.allowed.tobytes())
    return _count_meaning(constraint.variables.shape[1] - 2, constraint.birth, constraint.survival)


@lru_cache(64)
def _table_meaning(allowed: bytes) -> Meaning:
    """A reading has a digit in base 3 for each column: unknown, false or true."""
    columns = len(allowed).bit_length() - 1
    possible = completable(np.frombuffer(allowed, np.bool_).reshape((2,) * columns))
    forced = _forced_columns(possible, columns)
    return Meaning(forced.ravel(), np.outer(3 ** np.arange(columns)[::-1], (1, 2)))


@lru_cache(64)
def _count_meaning(neighbours: int, birth: tuple[int, ...], survival: tuple[int, ...]) -> Meaning:
    """A reading has digits for the cell and its fate, and counts of dead and live neighbours."""
    counts = np.arange(neighbours + 1)
    lives = np.array([np.isin(counts, birth), np.isin(counts, survival)])
    fits = np.stack([~lives, lives], axis=1)  # [cell, fate, count]
    if neighbours <= _MOST_TABLED:  # a table is quicker: it names the columns that it forces
        return _table_meaning(fits[..., np.bitwise_count(np.arange(2**neighbours))].tobytes())
    for axis in (0, 1):
        fits = np.concatenate([fits.any(axis, keepdims=True), fits], axis)
    dead, live = counts[:, None, None], counts[None, :, None]
    is_reachable = (live <= counts) & (counts <= neighbours - dead)  # [dead, live, count]
    possible = np.array((fits[:, :, None, None] & is_reachable).any(axis=-1))
    forced = _forced_columns(possible, 2)
    has_unknown = possible & (dead + live < neighbours)[..., 0]
    forced |= (has_unknown & ~np.roll(possible, -1, axis=3)) << OTHERS
    forced |= (has_unknown & ~np.roll(possible, -1, axis=2)) << OTHERS + 1
    side = neighbours + 1
    amounts = [(3 * side**2, 6 * side**2), (side**2, 2 * side**2), *[(side, 1)] * neighbours]
    return Meaning(forced.ravel(), np.array(amounts))


def _forced_columns(possible: NDArray[np.bool_], columns: int) -> Int64Array:
    forced = np.zeros(possible.shape, np.int64)
    for column in range(columns):
        unknown, false, true = np.moveaxis(possible, column, 0)[:, None]
        np.moveaxis(forced, column, 0)[:1] |= (~true + 2 * ~false) * unknown << 2 * column
    return np.where(possible, forced, CONFLICT)
