"""What `identify` answers. Whatever few callers ask for is worked out when they do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from ..._api.pattern import Pattern
from ..._api.universe import Universe, inside
from ..._base.lazy import cached_property
from ..._formats.plain.apgcode import common_name
from ..._rules import LIFE, Rule
from ..._space import Cell, axis_name
from ..proofs.clusters import cells_of, frame_of
from ..proofs.objects import Piece

_MOST_CELLS_MEASURED = 10**7  # in all the phases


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
        """It is no field, so that `asdict` and `==` leave it out. `with_evidence` sets it."""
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
        ranked = sorted(boxes, key=lambda sides: (prod(sides), sides))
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
                yield set(cells_at(self._evidence.pieces, generation))


def with_evidence(found: Identity, evidence: Evidence) -> Identity:
    vars(found)["_evidence"] = evidence
    return found


def cells_at(pieces: Sequence[Piece], generation: int) -> Iterator[Cell]:
    for piece in pieces:
        for part in piece.objects:
            yield from piece.cells(part, generation)
