"""Counts the objects that random soups leave."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ..._api.pattern import Pattern
from ..._api.universe import Universe
from ..._base.arguments import Progress, progress_function, whole_number
from ..._base.errors import BadValueError
from ..._base.files import AnyPath
from ..._base.signals import uninterrupted
from ..._cells import Cells
from ..._rules import LIFE, Rule
from ..objects import commonest_first
from ..settler.tally import EXPLODED, RANKED, UNSETTLED, Tally
from ..symmetry import NONE
from ..workers import Batch, check_workers, in_order, open_workers
from .batch import load_kernel, run_batch, run_patterns, time_exactly
from .results import Results
from .soups import DEFAULT_LIMIT, MOST_SOUPS, Given, Soups, census_sides

_MOST_UNSURE = 32 * RANKED


@dataclass(frozen=True)
class Census:
    """What so many soups left.

    `objects` counts by code, commonest first. `exploded` and `unsettled` count soups, whose objects
    are left out. A soup that leaves guns or puffers counts only those. `samples` has the number of
    the first soup for each code, and for "exploded" and "unsettled".

    `lifespans` gives the five longest-lived soups by number, with the generation at which each
    settled. It leaves out those before `timed_from`, which an earlier release has counted.
    """

    soups: int
    objects: Mapping[str, int] = field(hash=False)
    exploded: int
    unsettled: int
    samples: Mapping[str, int] = field(hash=False, repr=False)
    lifespans: Mapping[int, int] = field(compare=False, repr=False)
    timed_from: int = field(compare=False, repr=False)
    _settings: Soups = field(repr=False)
    _patterns: Mapping[int, Cells] = field(default_factory=dict, compare=False, repr=False)

    def soup(self, number: int) -> Universe:
        """A soup of this census at generation 0. Of given patterns, only the samples are kept."""
        if self._settings.seed is not None:
            return self._settings.universe(number)
        if whole_number(number, "A pattern's number", 0, MOST_SOUPS) not in self._patterns:
            raise BadValueError(f"Pattern {number} is no sample, so the census has not kept it.")
        return self._settings.universe_of(self._patterns[number])


def census(
    soups: int | Iterable[object],
    *,
    seed: int | str = 0,
    dimensions: int | None = None,
    rule: Rule | str | None = None,
    size: Sequence[int] | int | None = None,
    density: float = 0.5,
    symmetry: str = NONE,
    limit: int = DEFAULT_LIMIT,
    max_population: int | None = None,
    output: AnyPath | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Census:
    """Run so many random soups, or the given patterns, until they settle, and count their objects.

    A text `seed` gives apgsearch's soups. Patterns are whatever `Universe` takes, or universes.

    A soup is `exploded` past `max_population` cells (20,000, or twice its volume if that is more)
    and `unsettled` past `limit` generations. `output` is an SQLite file to resume from and add to.
    The work runs on `threads` here or on the Dask cluster at `scheduler`, with the same result.
    `progress` is called with the number of soups done. If it is interrupted, the exception's
    `census` has the counts so far.
    """
    given = None
    if isinstance(soups, Pattern | Universe):
        raise BadValueError(
            "A census takes a number of soups, or a list of patterns. For one, use identify."
        )
    if (
        isinstance(soups, Iterable)
        and not isinstance(soups, str)
        and getattr(soups, "shape", None) != ()
    ):
        if size is not None or (seed, density, symmetry) != (0, 0.5, NONE):
            raise BadValueError("A seed, size, density or symmetry is for soups, not for patterns.")
        given = Given(soups, rule, dimensions)
        count, rule, dimensions = MOST_SOUPS, given.rule, given.dimensions
    else:
        count = whole_number(soups, "The number of soups", 0, MOST_SOUPS)
        seed = seed if isinstance(seed, str) else whole_number(seed, "A seed")
    rule = Rule(LIFE if rule is None else rule)
    settings = Soups.checked(
        seed=None if given else seed,
        rule=rule,
        sides=census_sides(size, dimensions, rule, symmetry),
        density=density,
        symmetry=symmetry,
        limit=limit,
        max_population=max_population,
    )
    check_workers(threads, scheduler)
    progress = progress_function(progress)

    with ExitStack() as stack:
        results, total = None, Tally()
        if output is not None:
            results = stack.enter_context(closing(Results(output, settings)))
            settings, total = replace(settings, counts_growth=results.version > 1), results.read()
            if given:
                given.skip(total, results.name)
            if total.stop > count:
                raise BadValueError(
                    f"{results.name} already holds {total.stop:,} soups. "
                    "Ask for at least that many."
                )

        def batch_of(start: int, stop: int) -> Batch[Tally] | None:
            if not given:
                return partial(run_batch, settings, start, stop, long_life=total.long_life)
            if patterns := given.batch(bool(results), start, stop):
                return partial(run_patterns, settings, start, patterns, long_life=total.long_life)
            return None

        def universe(number: int) -> Universe:
            return (
                settings.universe_of(given.samples[number]) if given else settings.universe(number)
            )

        try:
            if total.stop < count:
                workers = stack.enter_context(closing(open_workers(threads, scheduler)))
                if scheduler is None:
                    load_kernel(settings)
                for tally in in_order(workers, batch_of, total.stop, count):
                    with uninterrupted():
                        if given:
                            given.landed(tally, total.samples)
                        total.extend(tally)
                    if len(total.lives) > _MOST_UNSURE:
                        time_exactly(settings, total, universe)
                    if results:
                        results.add(tally, total)
                    progress(total.stop)
            if time_exactly(settings, total, universe) and results:
                results.add(Tally(total.stop, total.stop, digest=total.digest), total)
            if results:
                results.finish()
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not results:
                with suppress(KeyboardInterrupt):
                    time_exactly(settings, total, universe)
            error.census = _census_of(total, settings, given)  # type: ignore[attr-defined]
            raise
    return _census_of(total, settings, given)


def _census_of(total: Tally, settings: Soups, given: Given | None) -> Census:
    counts = commonest_first(total.counts)
    samples = {kind: total.samples[kind] for kind in counts}
    exploded, unsettled = counts.pop(EXPLODED, 0), counts.pop(UNSETTLED, 0)
    is_timed = all(least == most for least, most in total.lives.values())
    lifespans = {soup: most for soup, (_, most) in total.lives.items() if is_timed}
    lives, patterns = (lifespans, total.timed_from), given.samples if given else {}
    return Census(total.stop, counts, exploded, unsettled, samples, *lives, settings, patterns)
