"""Asks the engines what they offer for a job, and remembers how they did in this run."""

from collections.abc import Iterable
from dataclasses import replace

from ..._base.errors import BadValueError, HyperlifeError
from ..._base.lazy import loading
from ..._base.threads import default_threads
from ..._cells import Cells
from ..._compiler import Readiness
from ..._compiler.demand import demand_for
from ..base import Job, Settings
from ..catalogue import COMPILED, ENGINES, PLAIN, WIDEST, kind_of
from . import policy
from .policy import Running, Situation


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
        if settings.threads > 1:  # those past the cores gain nothing
            settings = replace(settings, threads=min(settings.threads, default_threads()))
        specialist = self._specialist(cells, settings, job, running)
        if specialist and not policy.is_long(job):
            return specialist
        paces = self._paces(cells, settings, job, running, PLAIN)
        now = Situation(job, paces, None, lambda _: 0.0, running, cells.is_tree)
        name, seconds = policy.cheapest(now)
        is_free = settings.specialised is not None
        if not (specialist or is_free or running.name in COMPILED or self._demand.may_pay(seconds)):
            return name
        tried = self.takers(cells, settings, (n for n in COMPILED if kind_of(n).is_judged_by_trial))
        if specialist:
            return [*tried, specialist][0]
        compiled = self._paces(cells, settings, job, running, COMPILED)
        if not (paces or compiled or tried):
            return self._last_resort(cells, settings)
        now = now._replace(
            paces=paces | compiled,
            by_trial=tried[0] if tried else None,
            has_compiled_rival=bool(compiled),
            failed_trial=self.failed_trial,
        )
        name = policy.choose(now) if is_free else self._choose_at_a_price(now, settings)
        if running.name == now.by_trial != name:
            self.failed_trial = running
        return name

    def _specialist(
        self, cells: Cells, settings: Settings, job: Job, running: Running
    ) -> str | None:
        """Once it runs it stays, since no other engine keeps the cells in its form."""
        names = (
            name
            for name in PLAIN
            if (excels := kind_of(name).excels) and (name == running.name or excels(job, settings))
        )
        return next(iter(self.takers(cells, settings, names)), None)

    def _paces(
        self, cells: Cells, settings: Settings, job: Job, running: Running, names: Iterable[str]
    ) -> dict[str, float]:
        paces = {}
        is_on_trial = running.name is not None and kind_of(running.name).is_judged_by_trial
        for name in names:
            if (pace := kind_of(name).pace) and self.takers(cells, settings, [name]):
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
        name = policy.choose(now._replace(price=lambda name: demand.price(readiness(name))))
        self._misses_kernel = Readiness.UNCOMPILED in found.values() and name != policy.choose(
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
