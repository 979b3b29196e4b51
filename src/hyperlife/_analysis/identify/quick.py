"""Gives small patterns to the census's kernel, once enough have been identified to repay it.

The answers are the same either way.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from time import perf_counter
from typing import TYPE_CHECKING

from ..._api.universe import Universe, inside
from ..._base.errors import MemoryLimitError
from ..._compiler.demand import Demand, demand_for
from ..._rules import transition_of
from ..proofs.automaton import Automaton
from ..proofs.objects import Piece

if TYPE_CHECKING:
    from ..settler.settler import Settler

# The kernel gives up past these, and does not start on a budget below them.
_LIMIT, _MAX_POPULATION, _MOST_CELLS = 30_000, 8000, 2000
_LONGEST_WATCH = 60
_MOST_KEPT = 4

_this_thread = threading.local()


def settle_quickly(
    universe: Universe, automaton: Automaton, limit: int, max_population: int
) -> tuple[list[Piece], int, int] | None:
    """The pieces, and when and with how many cells they settled, if the kernel can say."""
    view = inside(universe)
    if (
        transition_of(universe.rule).has_b0
        or universe.size
        or universe.engine != "auto"
        or view.settings.memory.given is not None
    ):
        return None
    cells, start = view.stepper.cells(), universe.generation
    if max_population < _MAX_POPULATION or not 0 < cells.population <= _MOST_CELLS:
        return None
    # Taken out while in use, so that one that an error has left halfway is not used again.
    settlers: dict[Automaton, Settler] = vars(_this_thread).setdefault("settlers", {})
    settler = settlers.pop(automaton, None) or _new_settler(automaton)
    if settler is None:
        return None
    rows = cells.coordinates()
    states = cells.listed_states().astype(int) if automaton.transition.states > 2 else 1
    found = None if rows.dtype == object else settler.settle(rows, states)
    settlers[automaton] = settler
    if len(settlers) > _MOST_KEPT:
        del settlers[next(iter(settlers))]
    if found is None:
        return None
    pieces, age, population = found
    if (pieces[0].generation if pieces else age) + _LONGEST_WATCH > limit:
        return None  # without the kernel, the proof might have come too late
    if start:
        pieces = [piece._replace(generation=start + piece.generation) for piece in pieces]
    return pieces, start + age, population


@contextmanager
def timed_as_slow(automaton: Automaton) -> Iterator[None]:
    started = perf_counter()
    yield
    _demand(automaton).lose(perf_counter() - started)


@lru_cache(64)
def _demand(automaton: Automaton) -> Demand:
    return demand_for("identify", automaton.transition.key, automaton.dimensions)


def _new_settler(automaton: Automaton) -> "Settler | None":
    if not _demand(automaton).may_pay():
        return None
    from ..settler.allocation import Budget
    from ..settler.settler import MODULE, Settler, fits_kernel, stencil_for

    if not fits_kernel(automaton):
        return None
    if not _demand(automaton).kernels(MODULE, stencil_for(automaton), wait=False):
        return None
    budget = Budget(_LIMIT, _MAX_POPULATION, _MOST_CELLS, reports_growth=True, is_exact=True)
    try:
        return Settler(automaton, budget)
    except MemoryLimitError:
        return None
