"""Says what a pattern becomes."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Unpack

from numpy.typing import ArrayLike

from ..._base.errors import BadValueError
from ..._base.text import generation_count, whole_number
from ..._formats.text import apgcode
from ..._pattern import Pattern
from ..._rules import Rule
from ..._space import lengths
from ..._universe import Options, Universe, inside
from .clusters import Ash, Cluster
from .names import common_name
from .objects import code_of, object_codes
from .settling import Run

DEFAULT_LIMIT = 100_000
_LEAST_MAX_POPULATION = 100_000
# Several objects that repeat as a whole get one code only within these.
_WIDEST_WHOLE = 10_000
_MOST_CELLS_IN_WHOLE = 10**6


@dataclass(frozen=True)
class Identity:
    """What a pattern becomes.

    `kind` is extinct, still life, oscillator, spaceship, settles or unresolved. `generation` and
    `population` are those at which it settled, or at which the run gave up. `objects` counts what
    is left by code, commonest first.
    """

    kind: str
    generation: int
    population: int
    period: int | None = None
    displacement: tuple[int, ...] | None = None
    code: str | None = None
    objects: Mapping[str, int] = field(default_factory=dict, hash=False)

    @property
    def name(self) -> str | None:
        """The common name, if there is one."""
        return common_name(self.code)

    @property
    def speed(self) -> str | None:
        """Such as `c/4 diagonal`, for what moves."""
        steps = sorted((abs(step) for step in self.displacement or () if step), reverse=True)
        if not steps or not self.period:
            return None
        if steps[0] != steps[-1]:
            return f"({','.join(map(str, steps))})c/{self.period} oblique"
        cells, generations = Fraction(steps[0], self.period).as_integer_ratio()
        fraction = f"{cells if cells > 1 else ''}c{f'/{generations}' if generations > 1 else ''}"
        return f"{fraction} {'orthogonal' if len(steps) == 1 else 'diagonal'}"


def identify(
    source: Universe | str | Pattern | ArrayLike,
    *,
    limit: int = DEFAULT_LIMIT,
    max_population: int | None = None,
    progress: Callable[[int], object] | None = None,
    **options: Unpack[Options],
) -> Identity:
    """Run a pattern until it dies or repeats. A `Universe` is left as it is.

    Any other source takes the keywords of `Universe`. The answer is `unresolved` past `limit`
    generations or `max_population` cells (100,000, or ten times the start if that is more).
    `progress` is called with the generation reached.
    """
    if not isinstance(source, Universe):
        universe = Universe(source, **options)
    elif options:
        raise BadValueError(f"A Universe has its settings already: leave out {min(options)}.")
    else:
        universe = source.copy()
    if max_population is None:
        max_population = max(_LEAST_MAX_POPULATION, 10 * universe.population)
    start = universe.generation
    run = Run(
        universe,
        generation_count(limit),
        whole_number(max_population, "The largest population", least=1),
        progress or (lambda generation: None),
    )
    found = _in_space(run, start) if universe.size is None else _on_board(run, start)
    if found is None or found.generation > start + run.limit:
        if universe.generation > start + run.limit and not run.exploded:
            universe = run.at(start + run.limit)
        return Identity("unresolved", universe.generation, universe.population)
    return found


def count_objects(ash: Ash, rule: Rule) -> Counter[str]:
    return Counter(code for cluster in ash.clusters for code in object_codes(cluster.shape(), rule))


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], len(item[0]), item[0])))


def _in_space(run: Run, start: int) -> Identity | None:
    ash = run.settle()
    if ash is None:
        return None
    universe = run.first_settled(ash)
    objects = commonest_first(count_objects(ash, universe.rule))
    found = Identity("settles", universe.generation, universe.population, objects=objects)
    if not objects:
        code = apgcode.encode([()], universe.dimensions, moves=False)
        return replace(found, kind="extinct", code=code)
    period = math.lcm(*(cluster.period for cluster in ash.clusters))
    moves = {tuple(period // c.period * step for step in c.displacement) for c in ash.clusters}
    if len(moves) > 1:
        return found
    found = replace(found, period=period, displacement=moves.pop())
    if sum(objects.values()) == 1:
        return replace(found, kind=_kind(found), code=next(iter(objects)))
    if universe.generation > start:
        return found
    return replace(found, kind=_kind(found), code=_whole_code(ash, universe, period))


def _on_board(run: Run, start: int) -> Identity | None:
    cycle = run.cycle()
    if cycle is None:
        return None
    universe, period = cycle
    generation = universe.generation
    if 0 not in universe.rule.birth:
        # Codes describe objects in infinite space, so what leans on the edges has none.
        document = replace(inside(universe).document(), size=None, edges=None)
        free = Run(run.again(document), period, run.max_population, lambda generation: None)
        if _alike(universe.copy(), free.universe.copy(), period) and (
            found := _in_space(free, start)
        ):
            return found
    found = Identity("", generation, universe.population, period, (0,) * universe.dimensions)
    return replace(found, kind=_kind(found))


def _alike(first: Universe, second: Universe, generations: int) -> bool:
    for _ in range(generations):
        first.step()
        second.step()
        if first.pattern != second.pattern:
            return False
    return True


def _kind(found: Identity) -> str:
    if any(found.displacement or ()):
        return "spaceship"
    return "still life" if found.period == 1 else "oscillator"


def _whole_code(ash: Ash, universe: Universe, period: int) -> str | None:
    too_wide = max(lengths(universe.pattern.bounds or ())) > _WIDEST_WHOLE
    if too_wide or period * universe.population > _MOST_CELLS_IN_WHOLE:
        return None
    frames = [ash.at(generation).coordinates() for generation in range(period + 1)]
    return code_of(Cluster(frames, period).shape())
