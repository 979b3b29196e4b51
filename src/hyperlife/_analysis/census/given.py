"""The patterns that a caller gives a census, in place of random soups."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from ..._api.pattern import Pattern
from ..._api.universe import Universe, inside
from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import Cells
from ..._rules import Rule, transition_of
from ..proofs.clusters import frame_of
from ..proofs.settling import without_trails
from ..settler.tally import Tally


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
        self._flying: dict[int, tuple[list[Cells], str]] = {}
        rest = iter(patterns)
        first = list(islice(rest, 1))
        self._patterns = chain(first, rest)
        universe = self._universe(first[0] if first else Pattern(), self._given_rule, dimensions)
        self.rule, self.dimensions = universe.rule, universe.dimensions
        self._states = transition_of(self.rule).states

    def skip(self, done: Tally, name: str) -> None:
        """Pass over the patterns that a results file has counted, which must be the same ones."""
        wanted = {*done.samples.values(), *done.lives}
        for number, cells in enumerate(self._draw(done.stop, with_digest=True)):
            if number in wanted:
                self.samples[number] = cells
        if done.stop and (self._drawn, self._digest.hexdigest()) != (done.stop, done.digest):
            raise BadValueError(
                f"{name} is a census of {done.stop:,} patterns, and these do not start with them. "
                "Choose another file."
            )

    def batch(self, with_digest: bool, start: int, stop: int) -> list[Cells]:
        patterns = list(self._draw(stop - start, with_digest))
        self._flying[start] = patterns, self._digest.hexdigest()
        return patterns

    def landed(self, tally: Tally, known: Mapping[str, int]) -> None:
        patterns, tally.digest = self._flying.pop(tally.start)
        firsts = (number for kind, number in tally.samples.items() if kind not in known)
        for number in (*firsts, *tally.lives):
            self.samples[number] = patterns[number - tally.start]

    def _draw(self, count: int, with_digest: bool) -> Iterator[Cells]:
        for pattern in islice(self._patterns, count):
            cells = self._cells(pattern)
            if with_digest:
                self._digest.update(repr(frame_of(cells).tolist()).encode())
            self._drawn += 1
            yield cells

    def _cells(self, pattern: object) -> Cells:
        rule = self._given_rule
        if isinstance(pattern, Pattern):
            cells, rule = pattern._cells, rule or pattern.rule or self.rule
            fits = cells.dimensions == self.dimensions and cells.top_state < self._states
            if fits and rule == self.rule:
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
