"""Which engine `auto` wants: a pure function, `choose`, of the figures that `Chooser` gathers.

The prices are seconds on one core of a recent x86 machine. Only their ratios matter much.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..._base.errors import BadValueError, HyperlifeError
from ..._base.lazy import loading
from ..._base.threads import default_threads
from ..._cells import Cells
from ..._compiler import Readiness
from ..._compiler.demand import demand_for
from .. import COMPILED, ENGINES, PLAIN, WIDEST, kind_of
from ..base import Job, Settings, finite

# A trial is made at once on runs this long, and this many times longer than the pattern is wide.
_LONG_RUN = 2**13
_RUN_TO_WIDTH = 64
# A shorter run gets one once the rest would take this many seconds another way ...
_SECONDS_WORTH_A_TRIAL = 1.0
_SHORTEST_JUMP = 16
# ... and trials may cost this share of the time. Each may last twice as long as the one before.
_TRIAL_SHARE = 0.2
_FIRST_TRIAL = 1.0
# On a soup that settles, a jump's time hardly depends on its length. It is about that of so many
# more generations at the present pace, and so many seconds for each live cell.
_SETTLING_GENERATIONS, _SECONDS_A_CELL = 4000, 3e-7
# Moving costs a copy of the cells, so another engine has to be clearly better.
_CLEARLY = 1.5


class Headway(NamedTuple):
    seconds: float = 0.0
    generations: int = 0

    def since(self, earlier: "Headway") -> "Headway":
        return Headway(self.seconds - earlier.seconds, self.generations - earlier.generations)


class Running(NamedTuple):
    """The engine now running, its seconds on steps like this one, and its seconds a generation."""

    name: str | None = None
    seconds: float = 0.0
    pace: float | None = None


class Situation(NamedTuple):
    job: Job
    # Of the engines that take the cells: each one's estimated seconds a generation, and the one
    # that is judged by trial.
    paces: Mapping[str, float]
    by_trial: str | None
    # The seconds that it takes to load or compile an engine's kernels.
    price: Callable[[str], float]
    running: Running = Running()
    is_tree: bool = False
    has_compiled_rival: bool = True
    failed_trial: Running = Running()  # the last that was given up


def choose(now: Situation) -> str:
    best, seconds = cheapest(now)
    return now.by_trial if now.by_trial and _wants_trial(now, now.by_trial, seconds) else best


def cheapest(now: Situation) -> tuple[str, float]:
    """The best engine that has a pace, and its seconds. A price is asked only if it matters."""
    best, least = "", math.inf
    for stepping, name in sorted((_stepping(now, name), name) for name in now.paces):
        if not best or stepping < least:
            seconds = stepping + (0.0 if name == now.running.name else now.price(name))
            if not best or seconds < least:
                best, least = name, seconds
    return best, least


def is_long(job: Job) -> bool:
    """A few cells far apart are no wider, to an engine that skips, than if they were together."""
    return job.jump >= max(_LONG_RUN, _RUN_TO_WIDTH * min(max(job.size), job.population))


def pace_ahead(earlier: Headway, now: Headway, horizon: int) -> float:
    """Of an engine that skips, whose time may grow as only a small power of the generations."""
    generations, ahead = finite(max(1, now.generations)), finite(max(1, horizon))
    power = 1.0
    if earlier.seconds > 0 and 0 < earlier.generations <= generations / 2:
        growth = math.log(now.seconds / earlier.seconds, generations / finite(earlier.generations))
        if growth > 1:
            return min(growth, 3) * now.seconds / generations
        power = growth
    return now.seconds * math.expm1(power * math.log1p(ahead / generations)) / ahead


def _stepping(now: Situation, name: str) -> float:
    """Seconds for all the generations expected, one after another."""
    horizon = finite(now.job.horizon)
    if name == now.running.name and now.running.pace is not None:
        return now.running.pace * horizon / _CLEARLY
    expanding = 1e-7 * finite(now.job.population) if now.is_tree else 0.0
    return expanding + horizon * now.paces[name]


def _wants_trial(now: Situation, name: str, otherwise: float) -> bool:
    """Its time cannot be foreseen, so it is tried, and kept while it keeps up."""
    job, running, failed = now.job, now.running, now.failed_trial
    if not now.paces:
        return True
    if running.name == name:
        keeps_up = (running.pace or 0) * finite(job.horizon) < otherwise
        patience = max(_FIRST_TRIAL, 2 * failed.seconds)
        return keeps_up or running.seconds < min(patience, _TRIAL_SHARE * otherwise)
    if failed.pace and failed.pace * finite(job.horizon) * _CLEARLY**2 < otherwise:
        return True  # it lost to an estimate that has not held
    if _TRIAL_SHARE * running.seconds < failed.seconds:
        return False
    # Even where nothing repeats, its compiled leaves are about as quick as NumPy.
    if not now.has_compiled_rival or is_long(job):
        is_promising = True
    elif (now.is_tree and not running.name) or _outlasts_settling(now):
        is_promising = otherwise > _SECONDS_WORTH_A_TRIAL / 4
    else:  # only a settled pace shows that a run is slow: most of it may soon be asleep
        is_known = running.seconds > _SECONDS_WORTH_A_TRIAL / 4
        is_promising = (
            is_known and job.jump >= _SHORTEST_JUMP and otherwise > _SECONDS_WORTH_A_TRIAL
        )
    return is_promising and now.price(name) < otherwise


def _outlasts_settling(now: Situation) -> bool:
    """Whether a jump would be far ahead if the pattern settled like a soup."""
    pace = now.running.pace or 0.0
    settling = _SETTLING_GENERATIONS * pace + _SECONDS_A_CELL * finite(now.job.population)
    return pace * finite(now.job.jump) > 2 * _CLEARLY * settling


def _suits(name: str, job: Job, settings: Settings, running: Running) -> bool:
    """A specialist stays once it runs, since no other engine keeps the cells in its form."""
    excels = kind_of(name).excels
    return not excels or name == running.name or excels(job, settings)


def _no_price(name: str) -> float:
    return 0.0


class Chooser:
    def __init__(self, settings: Settings) -> None:
        rule, space = settings.phases[0], settings.space
        # Runs that are alike in this are served by the same kernels.
        self._demand = demand_for(
            type(rule), rule.neighbourhood, rule.states, space.dimensions, space.edges
        )
        self._misses_kernel = False
        self.failed: dict[str | None, HyperlifeError] = {}  # the engines that gave up, and why
        self.failed_trial = Running()
        # How many times slower than its estimate each engine was, when it last ran.
        self._surprises: dict[str, float] = {}

    def note(self, name: str | None, seconds: float) -> None:
        """Hear of an engine's time, which may be a reason to get another's kernels."""
        if self._misses_kernel or name in PLAIN:
            self._demand.lose(seconds)

    def takers(self, cells: Cells, settings: Settings, names: Iterable[str] = ENGINES) -> list[str]:
        return [
            n for n in names if n not in self.failed and not kind_of(n).refuses(cells, settings)
        ]

    def choose(self, cells: Cells, settings: Settings, job: Job, running: Running) -> str:
        if settings.threads > 1 and settings.threads > (cores := default_threads()):
            settings = replace(settings, threads=cores)  # those past the cores gain nothing
        plain = self.takers(
            cells, settings, [n for n in PLAIN if _suits(n, job, settings, running)]
        )
        specialist = next((name for name in plain if kind_of(name).excels), None)
        if specialist and not is_long(job):
            return specialist
        paces = self._paces(plain, settings, job, running)
        is_free = settings.specialised is not None
        # A small job is spared even the imports of the compiled engines.
        if not (specialist or is_free or running.name in COMPILED or self._demand.may_pay()):
            name, seconds = cheapest(Situation(job, paces, None, _no_price, running, cells.is_tree))
            if not self._demand.may_pay(seconds):
                return name
        compiled = self.takers(cells, settings, COMPILED)
        by_trial = next((name for name in compiled if kind_of(name).is_judged_by_trial), None)
        if specialist:
            return by_trial or specialist
        if not (plain or compiled):
            return self._last_resort(cells, settings)
        rivals = self._paces(compiled, settings, job, running)
        now = Situation(
            job=job,
            paces=paces | rivals,
            by_trial=by_trial,
            price=_no_price,
            running=running,
            is_tree=cells.is_tree,
            has_compiled_rival=bool(rivals),
            failed_trial=self.failed_trial,
        )
        name = choose(now) if is_free else self._choose_at_a_price(now, settings)
        if running.name == by_trial != name:
            self.failed_trial = running
        return name

    def _paces(
        self, names: list[str], settings: Settings, job: Job, running: Running
    ) -> dict[str, float]:
        paces = {}
        is_on_trial = running.name is not None and kind_of(running.name).is_judged_by_trial
        for name in names:
            if pace := kind_of(name).pace:
                estimate = pace(job, settings)
                if name == running.name and running.pace:
                    self._surprises[name] = running.pace / estimate
                # A trial is costly to begin again, so it is not given up for a hope.
                untried = kind_of(name).doubt if is_on_trial else 1.0
                paces[name] = estimate * self._surprises.get(name, untried)
        return paces

    def _choose_at_a_price(self, now: Situation, settings: Settings) -> str:
        found: dict[str, Readiness] = {}

        def readiness(name: str) -> Readiness:
            if name not in found:
                ask = kind_of(name).readiness
                with loading():
                    found[name] = ask(settings) if ask else Readiness.LOADED
            return found[name]

        def price_if_cached(name: str) -> float:
            is_uncompiled = readiness(name) is Readiness.UNCOMPILED
            return demand.price(Readiness.CACHED if is_uncompiled else readiness(name))

        demand = self._demand
        name = choose(now._replace(price=lambda name: demand.price(readiness(name))))
        self._misses_kernel = Readiness.UNCOMPILED in found.values() and name != choose(
            now._replace(price=price_if_cached)
        )
        if name in COMPILED and name != now.running.name:
            demand.meet(readiness(name))
        if self._misses_kernel:
            demand.miss()
        return name

    def _last_resort(self, cells: Cells, settings: Settings) -> str:
        if takers := self.takers(cells, settings):
            return takers[0]
        raise BadValueError(
            f"No engine runs this pattern under {settings.phases[0].family} on "
            f"{settings.space.name}. The {WIDEST} one runs only "
            f"{kind_of(WIDEST).refuses(cells, settings) or 'what fits in memory'}."
        )
