"""Asks for patterns: predecessors, still lifes, oscillators and ships.

A *question* (`periodic`, `predecessors`) becomes a *problem*: Boolean variables under constraints.
Two *methods*, `sat` and `backtracking`, take *turns* at it in a `race`. Each keeps a list of the
*pieces* of the problem that it has yet to search, and the first to empty its list ends the search.

This module has what a turn is given and gives back. It must not import NumPy: see `sat`.
"""

from typing import NamedTuple


class SearchPiece(NamedTuple):
    """A part of a problem. A literal is twice a variable, plus its value.

    The part is all that agrees with `path`, and all that first leaves it at a false variable from
    `floor` on: what remains of a backtracking search that tries false before true.
    """

    path: tuple[int, ...] = ()
    floor: int = 0

    def holds(self, values: bytes) -> bool:
        for depth, literal in enumerate(self.path):
            if values[literal >> 1] != literal & 1:
                return depth >= self.floor and not literal & 1
        return True

    def halves(self) -> tuple["SearchPiece", "SearchPiece"] | None:
        """The branch nearest the root that is still to be tried, and the rest."""
        for depth in range(self.floor, len(self.path)):
            if not self.path[depth] & 1:
                branch = (*self.path[:depth], self.path[depth] + 1)
                return SearchPiece(branch, depth + 1), SearchPiece(self.path, depth + 1)
        return None

    @property
    def share(self) -> float:
        """About how much of all it is, if each decision halves them."""
        branches = enumerate(self.path[self.floor : self.floor + 20], self.floor + 1)
        return 0.5 ** len(self.path) + sum(0.5**depth for depth, each in branches if not each & 1)


class SolverTurn(NamedTuple):
    pieces: tuple[SearchPiece, ...]
    effort: float  # about seconds, but counted in steps of work, so that a run can be repeated
    wanted: int  # end at so many solutions. With 0, only count them
    max_population: int | None
    known: frozenset[bytes] = frozenset()  # answers that SAT need not find again
    most_pieces: int = 1  # that backtracking may split these into


class TurnResult(NamedTuple):
    rest: list[SearchPiece]
    effort: float
    solutions: list[bytes]  # a byte for each variable
    counted: int = 0
