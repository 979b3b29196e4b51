"""The backtracking method: lays a problem out for the kernel, and runs its turns."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.caching import cached_property
from .._compiler import KernelError, load_kernels
from .._compiler.records import dtype_of, on_host
from . import kernel
from .kernel import CONFLICT, KEY_WORDS, OTHERS, UNKNOWN
from .problem import FALSE, TRUE, Count, Problem, Table, completable
from .turns import Outcome, Piece, Turn

Numbers = NDArray[np.int64]

_KERNEL = "_search.kernel"
_WORK_A_SECOND = 4e8
_FIRST_MEMO_BITS, _MOST_MEMO_BYTES = 12, 2**26


class Meaning(NamedTuple):
    """Of one kind of constraint."""

    forced: Numbers  # by reading
    amounts: Numbers  # [column, value]: what it adds to the reading


def can_run() -> bool:
    """It loads the kernel, which only the main thread can break off."""
    with suppress(KernelError):
        return bool(load_kernels(_KERNEL))
    return False


class Backtracker:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def take(self, turn: Turn) -> Outcome:
        (search, readings, weights), size = self._layout, self._problem.size
        on_host(search.readings)[:] = readings
        on_host(search.values)[2:] = UNKNOWN
        # Without a limit, frontiers that differ only in the population so far are alike.
        cells = len(self._problem.occupied)
        limit = cells if turn.max_population is None else min(turn.max_population, cells)
        search.weights, search.max_population = weights * (limit < cells), limit
        search.solutions = solutions = np.empty((max(1, turn.wanted), size), np.uint8)
        search.wanted, search.counted, search.work = turn.wanted, 0, 0
        if limit < 0:
            return Outcome(None, 0.0, [])
        _grow_memo(search)
        path, floor = turn.piece
        literals = on_host(search.decisions)["literal"]
        literals[: len(path)] = path
        explore = load_kernels(_KERNEL)["explore"]
        depth = explore(search, len(path), floor, int(turn.effort * _WORK_A_SECOND))
        return Outcome(
            None if depth == kernel.FINISHED else Piece(tuple(literals[:depth].tolist()), floor),
            search.work / _WORK_A_SECOND,
            [row.tobytes() for row in solutions[: search.counted * bool(turn.wanted)]],
            search.counted,
        )

    def interrupt(self) -> None:
        """A turn is short enough to wait for."""

    def close(self) -> None:
        """It holds nothing but memory."""

    @cached_property
    def _layout(self) -> tuple[kernel.Search, NDArray[np.int32], NDArray[np.int32]]:
        """The search, its readings before any decision, and the weight of each literal."""
        problem, size = self._problem, self._problem.size
        groups = [each.variables for each in problem.constraints]
        meanings = list(map(_meaning, problem.constraints))
        # Constraints that mean the same share their table, which keeps it in the cache.
        tables = {id(each): each.forced for each in meanings}
        starts = dict(zip(tables, _starts(list(map(len, tables.values()))), strict=False))
        readings = np.repeat([starts[id(each)] for each in meanings], list(map(len, groups)))
        widths = np.repeat([group.shape[1] for group in groups], list(map(len, groups)))
        members = np.concatenate([group.ravel() for group in groups])
        owners = np.arange(len(readings)).repeat(widths)
        amounts = np.concatenate(
            [np.tile(m.amounts, (len(g), 1)) for m, g in zip(meanings, groups, strict=True)]
        )
        for constant in (FALSE, TRUE):
            np.add.at(readings, owners[members == constant], amounts[members == constant, constant])
        uses, first_use = _uses(members, owners, amounts, size)
        rows = np.unique(problem.rows, return_inverse=True)[1]
        frontiers, first_frontier = _frontiers(rows, members, widths)
        key_words = 1 + -(-int(np.diff(first_frontier).max()) // 64)
        numbers: dict[str, Any] = {
            "forced": np.concatenate(list(tables.values())),
            "members": members,
            "first_member": _starts(widths),
            "first_use": first_use,
            "rows": rows,
            "frontiers": frontiers,
            "first_frontier": first_frontier,
            "readings": readings,
            "trail": np.zeros(size + 1),
            "active": np.zeros(np.diff(first_use).max() + 1),
        }
        search = kernel.Search(
            size=size,
            constraints=len(readings),
            uses=uses,
            values=np.arange(size + 1).astype(np.uint8),
            decisions=np.zeros(size, dtype_of(kernel.Decision)),
            keys=np.zeros(len(first_frontier) * key_words, np.int64),
            key_words=key_words,
            **{name: array.astype(np.int32) for name, array in numbers.items()},
        )
        _new_memo(search, _FIRST_MEMO_BITS)
        weights = np.bincount(2 * problem.occupied + 1, minlength=2 * size)
        return search, readings.astype(np.int32), weights.astype(np.int32)


def _starts(lengths: Any) -> Numbers:
    """Where each of some lists starts when they are joined, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths)])


def _uses(members: Numbers, owners: Numbers, amounts: Numbers, size: int) -> tuple[Any, Numbers]:
    """Each literal's uses, in a row. A variable that a constraint holds twice has one for both."""
    is_open, constraints = members > TRUE, owners[-1] + 1
    literals = 2 * members[is_open, None] + (0, 1)
    pairs, which = np.unique(literals * constraints + owners[is_open, None], return_inverse=True)
    uses = np.zeros(len(pairs), dtype_of(kernel.Use))
    uses["constraint"] = pairs % constraints
    uses["amount"] = np.bincount(which.ravel(), amounts[is_open].ravel(), len(pairs))
    return uses, np.searchsorted(pairs, np.arange(2 * size + 1) * constraints)


def _frontiers(rows: Numbers, members: Numbers, widths: Numbers) -> tuple[Numbers, Numbers]:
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


def _grow_memo(search: kernel.Search) -> None:
    bits = 64 - search.memo_shift
    if search.kept > 2**bits and 4 * on_host(search.memo).nbytes <= _MOST_MEMO_BYTES:
        _new_memo(search, bits + 2)


def _new_memo(search: kernel.Search, bits: int) -> None:
    search.memo = np.zeros(search.key_words + 1 << bits, np.int64)
    search.memo_shift, search.kept = 64 - bits, 0


def _meaning(constraint: Table | Count) -> Meaning:
    if isinstance(constraint, Table):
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


def _forced_columns(possible: NDArray[np.bool_], columns: int) -> Numbers:
    forced = np.zeros(possible.shape, np.int64)
    for column in range(columns):
        unknown, false, true = np.moveaxis(possible, column, 0)[:, None]
        np.moveaxis(forced, column, 0)[:1] |= (~true + 2 * ~false) * unknown << 2 * column
    return np.where(possible, forced, CONFLICT)
