"""Boolean variables under two kinds of constraint: all that the methods know of a question."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

VariableArray = NDArray[np.int64]
Truths = NDArray[np.bool_]
# From a state and some values, the next state, or None if the values are not allowed.
ChainStep = Callable[..., int | None]

FALSE, TRUE = 0, 1  # the two variables that are constant
_INPUTS_A_LINK = 8


class TableConstraint(NamedTuple):
    """Each row of variables has values that are `allowed`, which has an axis for each column."""

    variables: VariableArray
    allowed: Truths

    def clauses(self) -> list[list[tuple[int, int]]]:
        """One against each least set of values that is ruled out, so that all that is forced shows.

        A clause lists columns, each with a sign.
        """
        possible = completable(self.allowed)
        is_least = ~possible
        for axis in range(possible.ndim):
            known, unknown = ((slice(None),) * axis + (part,) for part in (slice(1, 3), slice(1)))
            is_least[known] &= possible[unknown]
        return [
            [(column, 1 if digit == 1 else -1) for column, digit in enumerate(digits) if digit]
            for digits in np.argwhere(is_least).tolist()
        ]


class CountConstraint(NamedTuple):
    """Each row is a cell, whether it lives next, and its neighbours in reading order."""

    variables: VariableArray
    birth: tuple[int, ...]
    survival: tuple[int, ...]


class SearchProblem(NamedTuple):
    """Variables are numbered in the order that backtracking decides them."""

    constraints: list[TableConstraint | CountConstraint]
    # These leave out solutions that are copies of others. They would slow SAT's finds down.
    shortcuts: list[TableConstraint | CountConstraint]
    rows: NDArray[np.int64]  # of each variable: the row of cells that it belongs to
    answer: VariableArray  # those of the pattern asked for, which decide all the others
    occupied: VariableArray  # as many of these are true as the pattern has cells

    @property
    def size(self) -> int:
        return len(self.rows)


class Builder:
    """Makes a problem. Each variable has a rank, and those of lower rank are decided first."""

    def __init__(self) -> None:
        self.constraints: list[TableConstraint | CountConstraint] = []
        self.shortcuts: list[TableConstraint | CountConstraint] = []
        self.ranks = np.array([-1, -1])

    def variables(self, ranks: NDArray[np.int64]) -> VariableArray:
        first, self.ranks = len(self.ranks), np.append(self.ranks, ranks)
        return np.arange(first, len(self.ranks)).reshape(ranks.shape)

    def results(self, inputs: VariableArray) -> VariableArray:
        """A variable for each row of inputs, which will decide it."""
        return self.variables(self.ranks[inputs].max(axis=1))

    def fix(self, variables: VariableArray, values: NDArray[np.int64]) -> None:
        for value in (0, 1):
            self.constraints.append(
                TableConstraint(variables[values == value, None], np.arange(2) == value)
            )

    def chain(
        self, automaton: ChainStep, inputs: VariableArray, end: int | None
    ) -> TableConstraint:
        """That an automaton of one bit reads the rows of `inputs`, from state 0 to state `end`."""
        width = inputs.shape[1]
        steps = _INPUTS_A_LINK // width
        padded = np.pad(inputs, [(0, -len(inputs) % steps if len(inputs) else steps), (0, 0)])
        links = padded.reshape(-1, steps * width)
        ranks = np.maximum.accumulate(self.ranks[links].max(axis=1))
        if end is None:
            states = np.array([FALSE, *self.variables(ranks)])
        else:
            states = np.array([FALSE, *self.variables(ranks[:-1]), end])
        variables = np.column_stack([states[:-1], links, states[1:]])
        return TableConstraint(variables, _link(automaton, width, steps))

    def problem(
        self, answer: VariableArray, occupied: VariableArray, ranks_a_row: int
    ) -> SearchProblem:
        order = np.argsort(self.ranks, kind="stable")
        number = np.argsort(order)
        constraints, shortcuts = (
            [
                each._replace(variables=number[each.variables])
                for each in kind
                if len(each.variables)
            ]
            for kind in (self.constraints, self.shortcuts)
        )
        rows = self.ranks[order] // ranks_a_row
        return SearchProblem(constraints, shortcuts, rows, number[answer], number[occupied])


def completable(allowed: Truths) -> Truths:
    """Which partly known rows can be made allowed. Each axis reads unknown, false, true."""
    for axis in range(allowed.ndim):
        allowed = np.concatenate([allowed.any(axis, keepdims=True), allowed], axis)
    return allowed


@cache
def _link(automaton: ChainStep, width: int, steps: int) -> Truths:
    allowed = np.zeros((2,) * (width * steps + 2), np.bool_)
    for start, *values in product((0, 1), repeat=width * steps + 1):
        state: int | None = start
        for step in range(0, len(values), width):
            state = None if state is None else automaton(state, *values[step : step + width])
        if state is not None:
            allowed[(start, *values, state)] = True
    return allowed
