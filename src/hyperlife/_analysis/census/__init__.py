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
from ..._rules import LIFE, Rule
from ..objects import commonest_first
from ..symmetry import NONE
from ..workers import Batch, check_workers, in_order, open_workers
from .batch import load_kernel, run_batch, time_exactly
from .results import EXPLODED, RANKED, UNSETTLED, Results, Tally
from .soups import DEFAULT_LIMIT, MOST_SOUPS, Given, Soups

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

    def soup(self, number: int) -> Universe:
        """A soup of this census at generation 0. Of given patterns, only the samples are kept."""
        return self._settings.universe(number)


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
        seed = seed if isinstance(seed, str) else whole_number(seed, "A seed", least=0)
    rule = Rule(LIFE if rule is None else rule)
    settings = Soups.checked(
        None if given else seed, rule, size, dimensions, density, symmetry, limit, max_population
    )
    if given:
        settings = replace(settings, given=given.samples)
    check_workers(threads, scheduler)
    progress = progress_function(progress)

    with ExitStack() as stack:
        results, total = None, Tally()
        if output is not None:
            results = stack.enter_context(closing(Results(output, settings.described())))
            settings, total = replace(settings, counts_growth=results.version > 1), results.total
            if given:
                given.skip(total, results.name)
            if total.stop > count:
                raise BadValueError(
                    f"{results.name} already holds {total.stop:,} soups. "
                    "Ask for at least that many."
                )

        def batch_of(start: int, stop: int) -> Batch[Tally] | None:
            own = settings
            if given:
                own = replace(settings, given=given.batch(start, stop))
                stop = start + len(own.given)
            batch = partial(run_batch, own, start, stop, long_life=total.long_life)
            return batch if stop > start else None

        try:
            if total.stop < count:
                workers = stack.enter_context(closing(open_workers(threads, scheduler)))
                if scheduler is None:
                    load_kernel(settings)
                for tally in in_order(workers, batch_of, total.stop, count):
                    with uninterrupted():
                        if given:
                            given.landed(tally, total.samples)
                        if results:
                            results.unsaved.update(tally.counts)
                        total.extend(tally)
                    if len(total.lives) > _MOST_UNSURE:
                        time_exactly(settings, total)
                    if results:
                        results.save()
                    progress(total.stop)
            time_exactly(settings, total)
            if results:
                results.finish()
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not results:
                with suppress(KeyboardInterrupt):
                    time_exactly(settings, total)
            error.census = _census_of(total, settings)  # type: ignore[attr-defined]
            raise
    return _census_of(total, settings)


def _census_of(total: Tally, settings: Soups) -> Census:
    counts = commonest_first(total.counts)
    samples = {kind: total.samples[kind] for kind in counts}
    exploded, unsettled = counts.pop(EXPLODED, 0), counts.pop(UNSETTLED, 0)
    is_timed = all(least == most for least, most in total.lives.values())
    lifespans = {soup: most for soup, (_, most) in total.lives.items() if is_timed}
    return Census(
        total.stop, counts, exploded, unsettled, samples, lifespans, total.timed_from, settings
    )
