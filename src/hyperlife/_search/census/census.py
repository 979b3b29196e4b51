"""Counts the objects that random soups leave."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial

from ..._base.errors import BadValueError
from ..._base.files import AnyPath
from ..._rules import LIFE, Rule
from ..._universe import Universe
from ..identify.identify import commonest_first
from ..workers import check_workers, in_order, open_workers
from .batch import kernels_for, run_batch
from .results import Results
from .soups import DEFAULT_LIMIT, MOST_SOUPS, Soups, within
from .tally import EXPLODED, UNSETTLED, Tally


@dataclass(frozen=True)
class Census:
    """What so many soups left.

    `objects` counts by code, commonest first. `exploded` and `unsettled` count soups, whose objects
    are left out. `samples` has the number of the first soup for each code, and for "exploded" and
    "unsettled".
    """

    soups: int
    objects: Mapping[str, int] = field(hash=False)
    exploded: int
    unsettled: int
    samples: Mapping[str, int] = field(hash=False, repr=False)
    _settings: Soups = field(repr=False)

    def soup(self, number: int) -> Universe:
        """A soup of this census at generation 0, to run again."""
        return self._settings.universe(number)


def census(
    soups: int,
    *,
    seed: int = 0,
    dimensions: int | None = None,
    rule: Rule | str = LIFE,
    size: Sequence[int] | int | None = None,
    density: float = 0.5,
    limit: int = DEFAULT_LIMIT,
    max_population: int | None = None,
    output: AnyPath | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], object] | None = None,
) -> Census:
    """Run random soups until they settle, and count their objects.

    A soup is `exploded` past `max_population` cells (20,000, or twice its volume if that is more)
    and `unsettled` past `limit` generations. `output` is an SQLite file to resume from and add to.
    The work runs on `threads` here or on the Dask cluster at `scheduler`, with the same result.
    `progress` is called with the number of soups done.
    """
    count = within(soups, "The number of soups", 0, MOST_SOUPS)
    settings = Soups.checked(
        seed=seed,
        dimensions=dimensions,
        rule=rule,
        size=size,
        density=density,
        limit=limit,
        max_population=max_population,
    )
    check_workers(threads, scheduler)

    with ExitStack() as stack:
        results = (
            None if output is None else stack.enter_context(closing(Results(output, settings)))
        )
        total = results.read() if results else Tally()
        if results and total.stop > count:
            raise BadValueError(
                f"{results.name} already holds {total.stop:,} soups. Ask for at least that many."
            )
        if total.stop < count:
            workers = stack.enter_context(closing(open_workers(threads, scheduler)))
            if scheduler is None:
                kernels_for(settings)
            batch_of = partial(partial, run_batch, settings)
            for tally in in_order(workers, batch_of, total.stop, count):
                if results:
                    results.add(tally)
                total.extend(tally)
                if progress:
                    progress(total.stop)
            if results:
                results.finish()

    counts = commonest_first(total.counts)
    samples = {kind: total.samples[kind] for kind in counts}
    exploded, unsettled = counts.pop(EXPLODED, 0), counts.pop(UNSETTLED, 0)
    return Census(count, counts, exploded, unsettled, samples, settings)
