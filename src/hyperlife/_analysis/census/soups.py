"""The numbered soups of a census, random or given by the caller, and the budget that each gets."""

import hashlib
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._api.pattern import Pattern
from ..._api.universe import Universe, inside
from ..._base.arguments import real_number, whole_number
from ..._base.errors import BadValueError
from ..._base.text import digits, quoted
from ..._cells import Cells, from_listed
from ..._document import Document
from ..._rules import (
    HEXAGONAL,
    Rule,
    bare,
    check_rule,
    in_form,
    surface_of,
    transition_of,
    usual_dimensions,
)
from ..._space import Space, board_size, dimension_count, spell_size
from ..automaton import Automaton, automaton_of
from ..clusters import frame_of
from ..settler import has_fates
from ..settler.records import DENSITY_BITS, GAMMA, MIXING
from ..settling import without_trails
from ..symmetry import FLAT_SIZES, NONE, SoupMap, checked_symmetry, most_copies, soup_map
from .results import Tally

DEFAULT_LIMIT = 50_000
MOST_SOUPS = 10**15
MOST_CELLS = 2**20

_MOST_DIMENSIONS = 12
_MOST_GENERATIONS = 10**8
_MOST_POPULATION = 10**7
_LEAST_MAX_POPULATION = 20_000
_DEFAULT_SIDES = (16, 16, 8, 4, 3, 2)
_HASHED_CELLS = 256


@dataclass(frozen=True)
class Soups:
    """All that decides a census but the number of soups. Make one with `checked`."""

    seed: int | str | None  # None if the caller gives the patterns
    rule: Rule
    size: tuple[int, ...]
    density: float
    symmetry: str
    limit: int
    max_population: int
    # Files of version 1 count a soup that leaves a gun or a puffer as unsettled or exploded.
    counts_growth: bool = field(default=True, compare=False)
    # The given patterns that are in hand, by number: a batch's own, or the samples.
    given: Mapping[int, Cells] = field(default_factory=dict, compare=False)

    @classmethod
    def checked(
        cls,
        seed: int | str | None,
        rule: Rule,
        size: Sequence[int] | int | None,
        dimensions: int | None,
        density: float,
        symmetry: str,
        limit: int,
        max_population: int | None,
    ) -> "Soups":
        if size is None and dimensions in (None, 2):
            size = FLAT_SIZES.get(str(symmetry).lower())
        sides = soup_sides(size, dimensions, usual_dimensions(rule), _DEFAULT_SIDES)
        _check_rule(in_form(rule, len(sides)), len(sides))
        is_hexagonal = transition_of(rule).neighbourhood == HEXAGONAL
        symmetry = checked_symmetry(symmetry, len(sides), is_hexagonal=is_hexagonal)
        if FLAT_SIZES.get(symmetry, sides) != sides:
            raise BadValueError(f"The symmetry {symmetry} is a size. Leave out the other one.")
        cells = whole_number(
            math.prod(sides) * most_copies(symmetry), "A soup's number of cells", 1, MOST_CELLS
        )
        density = real_number(density, "A density", 0, 1)
        if isinstance(seed, str) and (
            density != 0.5 or sides != FLAT_SIZES.get(symmetry, (16, 16))
        ):
            raise BadValueError(
                "A text seed gives apgsearch's soups, which are 16x16 at 50%. "
                "For other soups, give a whole number."
            )
        if max_population is None:
            max_population = max(_LEAST_MAX_POPULATION, 2 * cells)
        soups = cls(
            seed,
            bare(rule, len(sides)),
            sides,
            density,
            symmetry,
            whole_number(limit, "A soup's number of generations", 1, _MOST_GENERATIONS),
            whole_number(max_population, "The largest population", 1, _MOST_POPULATION),
        )
        if symmetry != NONE:
            soups.map()  # it may not fit the size
        return soups

    @property
    def automaton(self) -> Automaton:
        return automaton_of(transition_of(self.rule), len(self.size))

    @property
    def stream(self) -> int:
        """A numeric seed, of any length, as 63 bits."""
        assert isinstance(self.seed, int)
        return int.from_bytes(hashlib.sha256(digits(self.seed).encode()).digest()[:8]) >> 1

    @property
    def threshold(self) -> int:
        return int(self.density * 2**DENSITY_BITS)

    def map(self) -> SoupMap:
        # apgsearch keeps the soups that its early versions made for this symmetry.
        is_old = isinstance(self.seed, str) and not self.seed.startswith("l_")
        return soup_map(self.symmetry, self.size, is_transposed=is_old and self.symmetry == "C2_2")

    def boxes(self, start: int, stop: int) -> NDArray[np.bool_]:
        """For each soup, the cells of its base box in reading order."""
        if isinstance(self.seed, str):
            prefix = self.seed.encode(errors="backslashreplace")
            digests = (hashlib.sha256(b"%b%d" % (prefix, n)).digest() for n in range(start, stop))
            bits = np.unpackbits(np.frombuffer(b"".join(digests), np.uint8)).view(np.bool_)
            return bits.reshape(-1, self.size[0])[:, ::-1].reshape(-1, _HASHED_CELLS)
        seeds = _draws(np.uint64(self.stream), np.arange(start, stop, dtype=np.uint64))
        draws = _draws(seeds[:, None], np.arange(math.prod(self.size), dtype=np.uint64))
        return draws & np.uint64(2**DENSITY_BITS - 1) < self.threshold

    def universe(self, number: int) -> Universe:
        """Soup `number`, cell for cell as the census runs it."""
        noun = "pattern" if self.seed is None else "soup"
        number = whole_number(number, f"A {noun}'s number", 0, MOST_SOUPS)
        source: Any
        if self.seed is None:
            if number not in self.given:
                raise BadValueError(
                    f"Pattern {number} is no sample, so the census has not kept it."
                )
            source = Document(self.given[number])
        elif self.symmetry == NONE:
            source = self.boxes(number, number + 1).reshape(self.size[::-1])
        else:
            places, sources = self.map()
            places = places[self.boxes(number, number + 1)[0, sources]]
            source = Document(from_listed(places, np.ones(len(places))))
        return Universe(source, rule=self.rule, dimensions=len(self.size), threads=1)

    def described(self) -> dict[str, str]:
        """Each setting as text, for a results file."""
        return {
            "seed": digits(self.seed) if isinstance(self.seed, int) else json.dumps(self.seed),
            "rule": str(self.rule),
            "size": spell_size(self.size),
            "density": repr(self.density),
            "symmetry": self.symmetry,
            "limit": str(self.limit),
            "max-population": str(self.max_population),
        }


def soup_sides(
    size: Sequence[int] | int | None, dimensions: int | None, usual: int, defaults: Sequence[int]
) -> tuple[int, ...]:
    """A size of one number is the side of a cube. `defaults` has that for 1, 2, ... dimensions."""
    if isinstance(size, list | tuple) and None in size:
        raise BadValueError("A soup has no endless axis. Give each one a length.")
    is_number = isinstance(size, int) or getattr(size, "shape", None) == ()
    given = () if size is None else board_size([size] if is_number else size)
    if dimensions is None:
        dimensions = len(given) if len(given) > 1 else usual
    count = whole_number(
        dimension_count(dimensions), "The number of dimensions", 1, _MOST_DIMENSIONS
    )
    given = given or (defaults[:count][-1],)
    sides = given * count if len(given) == 1 else given
    Space(count, "dead", sides)
    return sides


def _check_rule(rule: Rule, dimensions: int) -> None:
    transition = transition_of(rule)
    if surface_of(rule):
        raise BadValueError(
            f"A census runs on infinite space, and {quoted(str(rule))} names a board."
        )
    if transition.has_b0:
        raise BadValueError(f"The rule {quoted(str(rule))} has B0, so no soup would ever settle.")
    check_rule(rule, Space(dimensions))
    if not has_fates(transition, dimensions):
        raise BadValueError(
            f"A census cannot run {quoted(str(rule))}: it is {transition.family}. It runs Moore, "
            "von Neumann, hexagonal and non-totalistic rules of range 1, and their Generations."
        )


def _draws(
    seeds: NDArray[np.uint64] | np.uint64, indices: NDArray[np.uint64]
) -> NDArray[np.uint64]:
    values = (indices + 1) * np.uint64(GAMMA) + seeds
    for shift, factor in MIXING:
        values ^= values >> shift
        values *= np.uint64(factor)
    return values


class FileEntry(str):
    """A pattern's text, and where in a file it was."""

    origin: str


def entries_in(text: str, origin: str) -> Iterator[FileEntry]:
    """The patterns in a file: RLEs that each end with `!`, or one code or name a line."""
    lines: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip()
        if not line or (line[0] == "#" and not re.fullmatch(r"#[.# ]*\.[.# ]*", line)):
            continue
        if not lines:
            start = number
        lines.append(line)
        is_open = len(lines) > 1 or re.fullmatch(r"x\s*=.*|[0-9bo.$/A-Xp-y]*[$][^!]*", line)
        if len(lines) > 1 and re.match(r"x\s*=", line):
            break
        if "!" in line or not is_open:
            entry = FileEntry("\n".join(lines))
            entry.origin = f"{origin}, line {start}"
            if "!" not in line and not re.match(r"[^\W_]", line):
                raise BadValueError(f"{entry.origin}: {quoted(line)} is no RLE, code or name.")
            if re.search(r"![ ,;]*+(?:x *+=|[0-9bo$]++!)", line):
                raise BadValueError(f"{origin}, line {number}: give each RLE a line of its own.")
            yield entry
            lines = []
    if lines:
        raise BadValueError(f"{origin}, line {start}: this RLE has no '!' at its end.")


class Given:
    """Draws patterns only as batches need them, and keeps just the samples and the long-lived."""

    def __init__(
        self, patterns: Iterable[object], rule: Rule | str | None, dimensions: int | None
    ) -> None:
        self.samples: dict[int, Cells] = {}
        self._given_rule = None if rule is None else Rule(rule)
        self._drawn = 0
        self._digest = hashlib.sha256()
        self._is_digested = False  # only a results file needs that
        self._flying: dict[int, tuple[dict[int, Cells], str]] = {}
        rest = iter(patterns)
        first = list(islice(rest, 1))
        self._patterns = chain(first, rest)
        universe = self._universe(first[0] if first else Pattern(), self._given_rule, dimensions)
        self.rule, self.dimensions = universe.rule, universe.dimensions
        self._states = transition_of(self.rule).states

    def skip(self, done: Tally, name: str) -> None:
        """Pass over the patterns that a results file has counted, which must be the same ones."""
        wanted = {*done.samples.values(), *done.lives}
        self._is_digested = True
        for number, cells in self._draw(done.stop):
            if number in wanted:
                self.samples[number] = cells
        if done.stop and (self._drawn, self._digest.hexdigest()) != (done.stop, done.digest):
            raise BadValueError(
                f"{name} is a census of {done.stop:,} patterns, and these do not start with them. "
                "Choose another file."
            )

    def batch(self, start: int, stop: int) -> dict[int, Cells]:
        patterns = dict(self._draw(stop - start))
        self._flying[start] = patterns, self._digest.hexdigest()
        return patterns

    def landed(self, tally: Tally, known: Mapping[str, int]) -> None:
        patterns, tally.digest = self._flying.pop(tally.start)
        firsts = (number for kind, number in tally.samples.items() if kind not in known)
        for number in (*firsts, *tally.lives):
            self.samples[number] = patterns[number]

    def _draw(self, count: int) -> Iterator[tuple[int, Cells]]:
        for pattern in islice(self._patterns, count):
            cells = self._cells(pattern)
            if self._is_digested:
                self._digest.update(repr(frame_of(cells).tolist()).encode())
            self._drawn += 1
            yield self._drawn - 1, cells

    def _cells(self, pattern: object) -> Cells:
        rule = self._given_rule
        if isinstance(pattern, Pattern):
            cells, rule = pattern._cells, rule or pattern.rule or self.rule
            fits = cells.dimensions == self.dimensions and cells.top_state < self._states
            if fits and (rule is self.rule or rule == self.rule):
                return cells
        universe = self._universe(pattern, rule, None)  # small patterns are quickest to read so
        if universe.dimensions != self.dimensions:
            universe = self._universe(pattern, rule, self.dimensions)
        if universe.rule != self.rule:
            raise BadValueError(
                f"{self._place_of(pattern)} is under {universe.rule}, and the first is under "
                f"{self.rule}. Give the rule that all should run under."
            )
        return inside(universe).stepper.cells()

    def _universe(self, pattern: Any, rule: Rule | None, dimensions: int | None) -> Universe:
        try:
            universe = Universe(pattern, rule=rule, dimensions=dimensions)
        except BadValueError as error:
            raise BadValueError(f"{self._place_of(pattern)}: {error}") from None
        if universe.size:
            raise BadValueError(
                f"{self._place_of(pattern)} is on a board, and a census runs on infinite space."
            )
        return without_trails(universe)

    def _place_of(self, pattern: object) -> str:
        return pattern.origin if isinstance(pattern, FileEntry) else f"Pattern {self._drawn}"
