"""Says what a pattern becomes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from numpy.typing import ArrayLike

from ..._api.pattern import Pattern
from ..._api.universe import Options, Universe, inside
from ..._base.arguments import Progress, generation_count, progress_function, whole_number
from ..._base.errors import BadValueError
from ..._rules import transition_of
from ..._space import PLAIN_SEAM
from ..proofs.automaton import Automaton
from ..proofs.clusters import Ash
from ..proofs.codes import commonest_first, encode
from ..proofs.growth import GrowthSource
from ..proofs.objects import Piece, object_of
from ..proofs.settling import Run, automaton_in, without_trails
from .identity import Evidence, Identity, cells_at, with_evidence
from .quick import settle_quickly, timed_as_slow

DEFAULT_LIMIT = 100_000
_LEAST_MAX_POPULATION = 100_000
# Several objects that repeat as a whole get one code only within these.
_WIDEST_WHOLE = 10_000
_MOST_CELLS_IN_WHOLE = 10**6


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
    if quick := settle_quickly(universe, automaton, limit, max_population):
        pieces, generation, population = quick
        return _settled(
            Evidence(universe.rule, 0, pieces), generation, population, start, automaton
        )

    if universe is source:
        universe = universe.copy()
    run = Run(universe, limit, max_population, progress_function(progress))
    with timed_as_slow(automaton):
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
