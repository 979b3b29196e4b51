"""What every rule of a survey is put through, and the row that it gets.

The two-state rules without B0 go by number: survival is the low bits, and birth the rest.
"""

import hashlib
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.text import digits
from ..._base.threads import Pause
from ..._engines.batch.plan import BoardGroup, each_group, plan, space_under
from ..._engines.batch.runner import Boards
from ..._rules import Counts, Rule, in_form
from ..._rules.notations import ParsedRule
from ..._space import Space

FATES = ("dies", "freezes", "repeats", "goes on")  # each livelier than the last
THUMBNAIL_SIDE = 128

_MOST_DIMENSIONS = 6


class Row(NamedTuple):
    """One rule. `fate` is that of its liveliest soup, and the last four count the soups by fate."""

    rule: str
    fate: str
    period: int | None  # the longest, if the fate is "repeats"
    density: float  # the share of cells that are not in state 0
    activity: float  # the share of cells that the next generation changes
    dies: int
    freezes: int
    repeats: int
    goes_on: int


class Thumbnail(NamedTuple):
    """A corner of the middle plane of the final board that gave a rule its fate."""

    rule: Rule
    states: Boards


@dataclass(frozen=True)
class Trial:
    space: Space
    has_own_edges: bool  # or else a rule's suffix may choose them
    soups: int
    density: float
    seed: int
    generations: int

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(side or 0 for side in self.space.sides[::-1])

    def space_under(self, rule: Rule) -> Space:
        return space_under(in_form(rule, self.space.dimensions), self.space, not self.has_own_edges)


@lru_cache(1)
def soups_of(trial: Trial) -> Boards:
    """The same on every machine. More soups leave the first ones as they are."""
    boards = np.empty((trial.soups, *trial.shape), np.uint8)
    for number, board in enumerate(boards):
        stream = hashlib.shake_128(f"{digits(trial.seed)} {number}".encode())
        draws = np.frombuffer(stream.digest(4 * board.size), "<u4").reshape(board.shape)
        board[...] = draws < trial.density * 2**32
    boards.flags.writeable = False
    return boards


def run_batch(
    trial: Trial, entries: Sequence[Rule | int], has_thumbnails: bool, threads: int, pause: Pause
) -> tuple[list[Row], list[Thumbnail]]:
    """An entry is a rule, or the number of one."""
    dimensions, soups = trial.space.dimensions, soups_of(trial)
    rules = [
        numbered_rule(e, dimensions) if isinstance(e, int) else in_form(e, dimensions)
        for e in entries
    ]
    spaces = [trial.space if isinstance(e, int) else trial.space_under(e) for e in entries]
    chosen, soup_numbers = np.divmod(np.arange(len(rules) * trial.soups), trial.soups)
    populations, changes, periods = np.zeros((3, len(chosen)), np.int64)
    views = np.empty((len(chosen) * has_thumbnails, *_view(soups).shape[1:]), np.uint8)

    def work(group: BoardGroup) -> None:
        runner, boards = group.runner, group.boards
        start = soups.take(soup_numbers[boards], axis=0)
        final, following = np.empty_like(start), np.empty_like(start)
        runner.load(start, group.rules)
        runner.step(trial.generations, group.pause)
        runner.read(final)
        runner.mark(final)
        found = runner.watch(1, group.pause)[:, 0].astype(np.int64)
        runner.read(following)
        populations[boards], changes[boards] = _count(final), _count(final ^ following)
        periods[boards] = _periods(group, found, trial.generations)
        if has_thumbnails:
            views[boards] = _view(final)

    parts = plan(rules, spaces, chosen, 2 * trial.generations, looks=trial.generations)
    each_group(parts, work, threads, pause)
    fates = np.select([periods == 0, periods > 1, populations > 0], [3, 2, 1], 0)
    by_rule = (len(rules), trial.soups)
    fates, periods = fates.reshape(by_rule), periods.reshape(by_rule)
    # Among soups of one fate, the longest period leads.
    leaders = np.where(fates == fates.max(axis=1, keepdims=True), periods, -1).argmax(axis=1)
    leaders += np.arange(len(rules)) * trial.soups
    cells = trial.soups * math.prod(trial.shape)
    columns = (
        fates.take(leaders),
        periods.take(leaders),
        populations.reshape(by_rule).sum(axis=1) / cells,
        changes.reshape(by_rule).sum(axis=1) / cells,
        *((fates == fate).sum(axis=1) for fate in range(len(FATES))),
    )
    rows = [
        Row(str(rule), FATES[fate], period if period > 1 else None, *rest)
        for rule, fate, period, *rest in zip(rules, *(c.tolist() for c in columns), strict=True)
    ]
    return rows, [*map(Thumbnail, rules, views[leaders])] if has_thumbnails else []


def _periods(group: BoardGroup, found: NDArray[np.int64], most: int) -> NDArray[np.int64]:
    """When each board first comes back, or 0. The first generation has been watched."""
    watched = 1
    while watched < most and not found.all():
        same = group.runner.watch(min(most - watched, watched + 1), group.pause)
        is_new = (found == 0) & same.any(axis=1)
        found[is_new] = watched + 1 + same[is_new].argmax(axis=1)
        watched += same.shape[1]
    return found


def _count(boards: Boards) -> NDArray[np.int64]:
    """Of cells that are not 0. This is several times as fast as `count_nonzero` along an axis."""
    bits = np.packbits(boards.reshape(len(boards), -1), axis=1)
    return np.asarray(np.bitwise_count(bits).sum(axis=1, dtype=np.int64))


def _view(boards: Boards) -> Boards:
    middle = (side // 2 for side in boards.shape[1:-2])
    planes = boards[:, *middle] if boards.ndim > 2 else boards[:, None]
    return planes[:, :THUMBNAIL_SIDE, :THUMBNAIL_SIDE]


def numbered_rule(number: int, dimensions: int) -> Rule:
    birth, survival = divmod(number, 1 << 3**dimensions)
    (born, b), (survives, s) = _counts(birth << 1), _counts(survival)
    return Rule._of(ParsedRule(Counts(birth=born, survival=survives), f"B{b}/S{s}"))


def every_number(dimensions: int) -> Sequence[int]:
    if dimensions > 2:
        raise BadValueError(
            f"There are too many {dimensions}-D rules to survey all. Take some at random."
        )
    return range(1 << _bits(dimensions))


def random_numbers(count: int, dimensions: int, seed: int) -> Sequence[int]:
    """All differ, and all are as likely. A larger count leaves the first ones as they are."""
    if not count:
        return []
    if dimensions > _MOST_DIMENSIONS:
        raise BadValueError(f"Random rules have up to {_MOST_DIMENSIONS} dimensions.")
    bits = _bits(dimensions)
    if count > 1 << bits:
        raise BadValueError(
            f"Only {1 << bits:,} two-state {dimensions}-D rules have no B0, not {count:,}."
        )
    chance = random.Random(seed)
    found: dict[int, None] = {}
    while len(found) < count:
        found[chance.getrandbits(bits)] = None
    return list(found)


def _bits(dimensions: int) -> int:
    return int(2 * 3**dimensions - 1)


@lru_cache(1024)
def _counts(bits: int) -> tuple[frozenset[int], str]:
    """And their spelling. Many rules share these, which are most of the cost of making one."""
    rule = Rule.from_counts((), (n for n in range(bits.bit_length()) if bits >> n & 1))
    return rule.survival, str(rule).removeprefix("B/S")
