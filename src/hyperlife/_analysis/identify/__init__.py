"""Says what a pattern becomes.

Small patterns go to the census's kernel, once enough have been identified to repay it. The answers
are the same either way.
"""

import math
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from time import perf_counter
from typing import TYPE_CHECKING, Unpack

from numpy.typing import ArrayLike

from ..._api.pattern import Pattern
from ..._api.universe import Options, Universe, inside
from ..._base.arguments import Progress, generation_count, progress_function, whole_number
from ..._base.errors import BadValueError, MemoryLimitError
from ..._compiler.demand import Demand, demand_for
from ..._rules import transition_of
from ..._space import PLAIN_SEAM
from ..proofs.automaton import Automaton
from ..proofs.clusters import Ash
from ..proofs.codes import commonest_first, encode
from ..proofs.growth import GrowthSource
from ..proofs.objects import Piece, object_of
from ..proofs.settling import Run, automaton_in, without_trails
from .identity import Evidence, Identity, cells_at, with_evidence

if TYPE_CHECKING:
    from ..settler.settler import Settler

DEFAULT_LIMIT = 100_000
_LEAST_MAX_POPULATION = 100_000
# Several objects that repeat as a whole get one code only within these.
_WIDEST_WHOLE = 10_000
_MOST_CELLS_IN_WHOLE = 10**6

# The kernel gives up past these, and does not start on a budget below them.
_LIMIT, _MAX_POPULATION, _MOST_CELLS = 30_000, 8000, 2000
_LONGEST_WATCH = 60
_MOST_KEPT = 4

_this_thread = threading.local()


def identify(
    source: Universe | str | Pattern | ArrayLike,
    *,
    limit: int = DEFAULT_LIMIT,
    max_population: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Identity:
    """Run a pattern until it dies, repeats or grows for ever. A `Universe` is left as it is.

    Any other source takes the keywords of `Universe`. The answer is `unresolved` past `limit`
    generations or `max_population` cells (100,000, or ten times the start if that is more).
    `progress` is called with the generation reached.
    """
    if not isinstance(source, Universe):
        universe = Universe(source, **options)
    elif options:
        raise BadValueError(f"A Universe has its settings already: leave out {min(options)}.")
    else:
        universe = source
    universe = without_trails(universe)
    if max_population is None:
        max_population = max(_LEAST_MAX_POPULATION, 10 * universe.population)
    start = universe.generation
    limit = generation_count(limit)
    max_population = whole_number(max_population, "The largest population", least=1)
    automaton = automaton_in(universe)
    if quick := _settle_quickly(universe, automaton, limit, max_population):
        pieces, generation, population = quick
        return _settled(
            Evidence(universe.rule, 0, pieces), generation, population, start, automaton
        )

    if universe is source:
        universe = universe.copy()
    run = Run(universe, limit, max_population, progress_function(progress))
    with _timed_as_slow(automaton):
        found = _in_space(run, start) if universe.size is None else _on_board(run, start)
    if found is None or found.generation > start + limit:
        if universe.generation > start + limit and not run.exploded:
            universe = run.at(start + limit)
        return Identity("unresolved", universe.generation, universe.population)
    return found


def _in_space(run: Run, start: int) -> Identity | None:
    end = run.settle()
    if not isinstance(end, Ash):
        return _growing(end, run.universe) if end else None
    universe = run.first_settled(end)
    pieces = [cluster.piece(run.automaton) for cluster in end.clusters]
    evidence = Evidence(universe.rule, universe.background, pieces)
    return _settled(evidence, universe.generation, universe.population, start, run.automaton)


def _settled(
    evidence: Evidence, generation: int, population: int, start: int, automaton: Automaton
) -> Identity:
    pieces = evidence.pieces
    if not pieces:
        return Identity(
            "extinct", generation, population, code=encode([()], automaton, moves=False)[0]
        )
    objects: dict[str, int] = {}
    paces = set()
    for piece in pieces:
        for part in piece.objects:
            objects[part.code] = objects.get(part.code, 0) + 1
            paces.add((part.period, part.displacement))
    objects = commonest_first(objects)
    period = math.lcm(*(own for own, _ in paces))
    moves = {tuple(period // own * step for step in steps) for own, steps in paces}
    if len(moves) > 1:
        return with_evidence(Identity("settles", generation, population, objects=objects), evidence)
    move = moves.pop()
    kind, code = _kind(period, move), None
    if sum(objects.values()) == 1:
        (code,) = objects
    elif generation > start:
        kind = "settles"
    elif period * population <= _MOST_CELLS_IN_WHOLE:
        code = _whole_code(pieces, period, automaton)
    found = Identity(kind, generation, population, period, move, code, objects)
    return with_evidence(found, evidence)


def _growing(sources: list[GrowthSource], universe: Universe) -> Identity:
    period = math.lcm(*(source.period for source in sources))
    moves = {tuple(period // s.period * step for step in s.displacement) for s in sources}
    made: Counter[str] = Counter()
    for source in sources:
        made.update({code: n * period // source.period for code, n in source.output.items()})
    output = commonest_first(made).items()
    return Identity(
        "puffer" if any(map(any, moves)) else "gun",
        universe.generation,
        universe.population,
        period,
        moves.pop() if len(moves) == 1 else None,
        sources[0].code if len(sources) == 1 else None,
        commonest_first(Counter(source.code for source in sources)),
        {code: count for code, count in output if code.startswith("xq")},
        {code: count for code, count in output if not code.startswith("xq")},
        float(sum(source.growth for source in sources)),
    )


def _on_board(run: Run, start: int) -> Identity | None:
    cycle = run.cycle()
    if cycle is None:
        return None
    universe, period, move = cycle
    if not transition_of(universe.rule).has_b0:
        # Codes describe objects in infinite space, so what leans on the edges has none.
        document = replace(inside(universe).document(), size=None, edges=None, seam=PLAIN_SEAM)
        free = Run(run.again(document), period, run.max_population, lambda generation: None)
        if _alike(universe.copy(), free.universe.copy(), period) and (
            found := _in_space(free, start)
        ):
            return found
    found = Identity(_kind(period, move), universe.generation, universe.population, period, move)
    return with_evidence(found, Evidence(universe.rule, universe=universe))


def _alike(first: Universe, second: Universe, generations: int) -> bool:
    for _ in range(generations):
        first.step()
        second.step()
        if first.pattern != second.pattern:
            return False
    return True


def _kind(period: int, displacement: Sequence[int]) -> str:
    if any(displacement):
        return "spaceship"
    return "still life" if period == 1 else "oscillator"


def _whole_code(pieces: Sequence[Piece], period: int, automaton: Automaton) -> str | None:
    first = pieces[0].generation
    frames = tuple(tuple(sorted(cells_at(pieces, first + time))) for time in range(period + 1))
    if any(max(axis) - min(axis) >= _WIDEST_WHOLE for axis in zip(*frames[0], strict=True)):
        return None
    return object_of(frames, automaton).code


def _settle_quickly(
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
def _timed_as_slow(automaton: Automaton) -> Iterator[None]:
    started = perf_counter()
    yield
    _demand(automaton).lose(perf_counter() - started)


@lru_cache(64)
def _demand(automaton: Automaton) -> Demand:
    return demand_for("identify", automaton.transition.key, automaton.dimensions)


def _new_settler(automaton: Automaton) -> "Settler | None":
    if not _demand(automaton).may_pay():
        return None
    from ..settler.settler import MODULE, Budget, Settler, fits_kernel, stencil_for

    if not fits_kernel(automaton):
        return None
    if not _demand(automaton).kernels(MODULE, stencil_for(automaton), wait=False):
        return None
    budget = Budget(_LIMIT, _MAX_POPULATION, _MOST_CELLS, reports_growth=True, is_exact=True)
    try:
        return Settler(automaton, budget)
    except MemoryLimitError:
        return None
