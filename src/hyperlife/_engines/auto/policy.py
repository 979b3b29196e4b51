"""Which engine `auto` wants. Pure functions of a few figures, which the stepper gathers.

The prices are seconds on one core of a recent x86 machine. Only their ratios matter much.
"""

import math
from collections.abc import Callable, Set
from dataclasses import dataclass

from ..base import finite

# HashLife pays off on runs this long, and this many times longer than the pattern is wide.
_LONG_RUN = 2**13
_RUN_TO_WIDTH = 64
# A shorter run gives it a trial once the rest would take this many seconds another way ...
_SECONDS_WORTH_A_TRIAL = 1.0
_SHORTEST_JUMP = 16
# ... and trials may cost this share of the time. Each may last twice as long as the one before.
_TRIAL_SHARE = 0.2
_FIRST_TRIAL = 1.0
# On a soup that settles, its time hardly depends on the length of the run. It is about that of so
# many more generations at the present pace, and so many seconds for each live cell.
_SETTLING_GENERATIONS, _SECONDS_A_CELL = 4000, 3e-7
# Moving costs a copy of the cells, so another engine has to be clearly better.
_CLEARLY = 1.5
# Asking what is compiled would take longer than this.
_NO_TIME = 0.003
READY = ("sparse", "general")  # they load nothing
# Runs like those so far are expected to go on this many times as long.
_MORE_TO_COME = 4


@dataclass(frozen=True)
class Situation:
    # The engines that can hold the cells.
    engines: Set[str]
    population: int
    # Of the board, or of the cells on infinite space.
    size: tuple[int, ...]
    # The generations up to the next look at the cells, and all that are expected.
    jump: int
    horizon: int
    # The seconds that it takes to load or compile an engine's kernels.
    loading: Callable[[str], float]
    # An engine's own estimate of its seconds a generation.
    estimate: Callable[[str], float]
    is_tree: bool = False
    # The engine now running, its seconds since it took over, and its seconds a generation.
    running: str | None = None
    stint: float = 0.0
    pace: float | None = None
    # The seconds that HashLife ran before it was last given up.
    failed_trial: float = 0.0
    # How many times slower than their estimate the tiles were, when they last ran.
    tile_surprise: float = 1.0
    # The seconds that this process has spent on such work in the engines that load nothing.
    earlier_in_numpy: float = 0.0


def choose(now: Situation) -> str:
    gains = "symmetric" in now.engines and now.estimate("symmetric") < math.inf
    if gains and not ("sparse" in now.engines and _is_scattered(now)):
        return "symmetric"
    if now.running is None and now.earlier_in_numpy < _NO_TIME:
        for engine in READY:
            if engine in now.engines and _cost(now, engine) < _NO_TIME:
                return engine
    plodders = sorted(now.engines - {"hashlife", "symmetric"})
    if not plodders:
        return min(now.engines)
    costs = {engine: _cost(now, engine) for engine in plodders}
    best = min(plodders, key=costs.__getitem__)
    return (
        "hashlife"
        if "hashlife" in now.engines and _wants_hashlife(now, best, costs[best])
        else best
    )


def tile_surprise(now: Situation) -> float:
    """What later situations should say of the tiles: some rules keep thin patterns all awake."""
    if now.running != "tiles" or now.pace is None:
        return now.tile_surprise
    return now.pace / now.estimate("tiles")


def _is_scattered(now: Situation) -> bool:
    """Whether a flat seed's planes would hold so much empty room that symmetry cannot pay."""
    added = len(now.size) - 2
    if added > 10:
        return False
    symmetry: int = 2**added * math.factorial(added)
    return now.size[0] * now.size[1] > 500 * symmetry * (now.population + now.horizon**2)


def _wants_hashlife(now: Situation, rival: str, otherwise: float) -> bool:
    """HashLife's time cannot be foreseen, so it is tried, and kept while it keeps up."""
    if now.running == "hashlife":
        keeps_up = (now.pace or 0) * finite(now.horizon) < otherwise
        patience = max(_FIRST_TRIAL, 2 * now.failed_trial)
        return keeps_up or now.stint < min(patience, _TRIAL_SHARE * otherwise)
    if otherwise <= _loading(now, "hashlife") or _TRIAL_SHARE * now.stint < now.failed_trial:
        return False
    # Even where nothing repeats, its compiled leaves are about as quick as the general engine.
    if rival == "general" or now.jump >= max(_LONG_RUN, _RUN_TO_WIDTH * max(now.size)):
        return True
    if now.is_tree or _outlasts_settling(now):
        return otherwise > _SECONDS_WORTH_A_TRIAL / 4
    # Only a settled pace shows that a run is slow: most tiles may soon be asleep.
    is_known = now.stint > _SECONDS_WORTH_A_TRIAL / 4
    return is_known and now.jump >= _SHORTEST_JUMP and otherwise > _SECONDS_WORTH_A_TRIAL


def _outlasts_settling(now: Situation) -> bool:
    """Whether HashLife would be far ahead if the pattern settled like a soup."""
    pace = now.pace or 0.0
    settling = _SETTLING_GENERATIONS * pace + _SECONDS_A_CELL * finite(now.population)
    return pace * finite(now.jump) > 2 * _CLEARLY * settling


def _cost(now: Situation, engine: str) -> float:
    """Seconds for all the generations expected, one after another."""
    if engine == now.running and now.pace is not None:
        return now.pace * finite(now.horizon) / _CLEARLY
    expanding = 1e-7 * finite(now.population) if now.is_tree else 0.0
    pace = now.estimate(engine) * (now.tile_surprise if engine == "tiles" else 1)
    return _loading(now, engine) + expanding + finite(now.horizon) * pace


def _loading(now: Situation, engine: str) -> float:
    return max(0.0, now.loading(engine) - _MORE_TO_COME * now.earlier_in_numpy)
