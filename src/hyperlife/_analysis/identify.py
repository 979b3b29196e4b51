"""Says what a pattern becomes.

Small patterns go to the census's kernel, once enough have been identified to repay it. The answers
are the same either way.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from time import perf_counter
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .._api.pattern import Pattern
from .._api.universe import Options, Universe, inside
from .._base.arguments import Progress, generation_count, progress_function, whole_number
from .._base.errors import BadValueError, MemoryLimitError
from .._base.lazy import cached_property
from .._cells import Cells
from .._compiler.demand import Demand, demand_for
from .._formats.plain.apgcode import common_name
from .._rules import LIFE, Rule, transition_of
from .._space import PLAIN_SEAM, Cell, axis_name
from .automaton import Automaton
from .clusters import Ash, cells_of, frame_of
from .growth import GrowthSource
from .objects import Piece, commonest_first, encode, object_of
from .settling import Run, automaton_in, without_trails

DEFAULT_LIMIT = 100_000
_FEWEST_ALLOWED, _MOST_ALLOWED = 100_000, 10**10  # cells, if the caller sets no limit
# Several objects that repeat as a whole get one code only within these.
_WIDEST_WHOLE = 10_000
_MOST_CELLS_IN_WHOLE = 10**6
_MOST_CELLS_MEASURED = 10**7  # in all the phases

# The kernel gives up past these, and does not start on a budget below them.
_LIMIT, _MAX_POPULATION, _MOST_CELLS = 30_000, 8000, 2000
_LONGEST_WATCH = 60

_QuickSettle = Callable[[Cells], tuple[list[Piece], int, int] | None]
# For each automaton whose kernel has come to pay, what settles a pattern with it.
_with_kernel: dict[Automaton, _QuickSettle] = {}


class Part(NamedTuple):
    """One object of a settled pattern, at the generation at which the pattern settled.

    `position` is the least corner of its box. It looks as the code's own cells do after `phase`
    generations, perhaps turned. It moves by `displacement` in each `period`.
    """

    code: str
    position: tuple[int, ...]
    phase: int
    period: int
    displacement: tuple[int, ...]
    pattern: Pattern

    @property
    def name(self) -> str | None:
        return common_name(self.code)

    @property
    def direction(self) -> str | None:
        """Such as `south-east` in 2-D, and `+x -z` in other dimensions, for what moves."""
        if len(self.displacement) == 2:
            x, y = self.displacement
            words = ["north" * (y < 0), "south" * (y > 0), "west" * (x < 0), "east" * (x > 0)]
            return "-".join(filter(None, words)) or None
        steps = enumerate(self.displacement)
        return " ".join("+-"[step < 0] + axis_name(axis) for axis, step in steps if step) or None


class Evidence(NamedTuple):
    """The settled cells: the objects in infinite space, or else the universe that repeats."""

    rule: Rule
    background: int = 0
    pieces: Sequence[Piece] = ()
    universe: Universe | None = None


class _Measures(NamedTuple):
    heat: float | None = None
    volatility: float | None = None
    populations: tuple[int, int] | None = None
    boxes: tuple[Cell, Cell] | None = None


@dataclass(frozen=True)
class Identity:
    """What a pattern becomes.

    `kind` is extinct, still life, oscillator, spaceship, settles, gun, puffer or unresolved.
    `generation` and `population` are those at which it settled, at which its growth was proved, or
    at which the run gave up. `objects` counts what is left by code, commonest first.

    In each period, a gun or puffer `emits` ships and `leaves` objects that stay put. `growth` is
    in cells a generation.
    """

    kind: str
    generation: int
    population: int
    period: int | None = None
    displacement: tuple[int, ...] | None = None
    code: str | None = None
    objects: Mapping[str, int] = field(default_factory=dict, hash=False)
    emits: Mapping[str, int] = field(default_factory=dict, hash=False)
    leaves: Mapping[str, int] = field(default_factory=dict, hash=False)
    growth: float | None = None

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

    @property
    def heat(self) -> float | None:
        """How many cells of an oscillator or a spaceship change in a generation, on average."""
        return self._measures.heat

    @property
    def volatility(self) -> float | None:
        """Of the cells that ever live in an oscillator or a spaceship, the share that change."""
        return self._measures.volatility

    @property
    def populations(self) -> tuple[int, int] | None:
        """The least and the greatest population of an oscillator or a spaceship."""
        return self._measures.populations

    @property
    def boxes(self) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
        """The sides of its smallest and its largest bounding box."""
        return self._measures.boxes

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """Each object of a settled pattern, in reading order."""
        parts = []
        rule, background, pieces, _ = self._evidence
        for piece in pieces:
            for part in piece.objects:
                cells = piece.cells(part, self.generation)
                age = self.generation - piece.generation
                phase = min((age - spelled) % part.period for spelled in part.spelled)
                corner = tuple(map(min, zip(*cells, strict=True)))[:-1]
                pattern = Pattern._of(cells_of(np.array(cells, object)), rule, background)
                parts.append(
                    Part(part.code, corner, phase, part.period, part.displacement, pattern)
                )
        return tuple(sorted(parts, key=lambda part: (part.position[::-1], part.code)))

    @cached_property
    def rule_range(self) -> tuple[Rule, Rule] | None:
        """The least and the greatest rule of the family under which the object behaves the same.

        It is None but for a still life, an oscillator or a spaceship that needs no edges.
        """
        from .rule_range import rule_range

        rule, background, pieces, _ = self._evidence
        if self.kind == "settles" or not self.period or not pieces:
            return None
        phases = (np.array(sorted(cells), object) for cells in self._phases(self.period))
        return rule_range(rule, phases, background)

    @cached_property
    def _evidence(self) -> Evidence:
        """It is no field, so that `asdict` and `==` leave it out. `_with_evidence` sets it."""
        return Evidence(LIFE)

    @cached_property
    def _measures(self) -> _Measures:
        if self.kind not in ("oscillator", "spaceship") or not self.period:
            return _Measures()
        has_cells = self._evidence.pieces or self._evidence.universe
        if not has_cells or self.period * self.population > _MOST_CELLS_MEASURED:
            return _Measures()
        changes, rotor, populations, boxes = 0, set(), set(), set()
        for now, after in pairwise(self._phases(self.period + 1)):
            changed = {cell[:-1] for cell in now ^ after}
            changes += len(changed)
            rotor |= changed
            populations.add(len(now))
            sides = tuple(max(axis) - min(axis) + 1 for axis in zip(*now, strict=True))[:-1]
            boxes.add(sides or (0,) * len(self.displacement or ()))
        stator = 0 if self.kind == "spaceship" else sum(cell[:-1] not in rotor for cell in after)
        ranked = sorted(boxes, key=lambda sides: (math.prod(sides), sides))
        return _Measures(
            changes / self.period,
            len(rotor) / max(1, len(rotor) + stator),
            (min(populations), max(populations)),
            (ranked[0], ranked[-1]),
        )

    def _phases(self, count: int) -> Iterator[set[Cell]]:
        if self._evidence.universe:
            universe = self._evidence.universe.copy()
            for _ in range(count):
                yield set(map(tuple, frame_of(inside(universe).stepper.cells()).tolist()))
                universe.step()
        else:
            for generation in range(self.generation, self.generation + count):
                yield set(_cells_at(self._evidence.pieces, generation))


def _with_evidence(found: Identity, evidence: Evidence) -> Identity:
    vars(found)["_evidence"] = evidence
    return found


def _cells_at(pieces: Sequence[Piece], generation: int) -> Iterator[Cell]:
    for piece in pieces:
        for part in piece.objects:
            yield from piece.cells(part, generation)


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
    generations or `max_population` cells (ten times the start, but from 100,000 to 10^10).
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
        max_population = min(max(_FEWEST_ALLOWED, 10 * universe.population), _MOST_ALLOWED)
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
    started = perf_counter()
    found = _in_space(run, start) if universe.size is None else _on_board(run, start)
    _demand(automaton).lose(perf_counter() - started)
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
        return _with_evidence(
            Identity("settles", generation, population, objects=objects), evidence
        )
    move = moves.pop()
    kind, code = _kind(period, move), None
    if sum(objects.values()) == 1:
        (code,) = objects
    elif generation > start:
        kind = "settles"
    elif period * population <= _MOST_CELLS_IN_WHOLE:
        code = _whole_code(pieces, period, automaton)
    found = Identity(kind, generation, population, period, move, code, objects)
    return _with_evidence(found, evidence)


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
    return _with_evidence(found, Evidence(universe.rule, universe=universe))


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
    frames = tuple(tuple(sorted(_cells_at(pieces, first + time))) for time in range(period + 1))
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
    settle = _with_kernel.get(automaton) or _ask_for_kernel(automaton)
    try:
        found = settle and settle(cells)
    except MemoryLimitError:
        return None
    if not found:
        return None
    pieces, age, population = found
    if (pieces[0].generation if pieces else age) + _LONGEST_WATCH > limit:
        return None  # without the kernel, the proof might have come too late
    if start:
        pieces = [piece._replace(generation=start + piece.generation) for piece in pieces]
    return pieces, start + age, population


def _ask_for_kernel(automaton: Automaton) -> _QuickSettle | None:
    if _demand(automaton).may_pay():
        from .settler import MODULE, Budget, kernels_for, settle_exactly

        kernels = kernels_for(automaton)
        if kernels and _demand(automaton).kernels(MODULE, kernels.quickest(), wait=False):
            budget = Budget(
                _LIMIT, _MAX_POPULATION, _MOST_CELLS, reports_growth=True, is_exact=True
            )
            _with_kernel[automaton] = partial(settle_exactly, automaton, budget)
    return _with_kernel.get(automaton)


@lru_cache(64)
def _demand(automaton: Automaton) -> Demand:
    return demand_for("identify", automaton.transition.key, automaton.dimensions)
