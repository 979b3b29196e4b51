"""Decides when a kernel is worth having: once the time lost without it, and to come, pays for it.

The time lost adds up over the process, so that a loop of short runs gets its kernel. While a kernel
is uncompiled it also adds up in a file, so that a short script that is run again and again does.
"""

from collections.abc import Hashable
from contextlib import suppress
from functools import lru_cache

from .._base.errors import KernelError
from . import Kernels, Readiness, cache, is_loaded, kernels_if_ready, load_kernels, readiness

# Loading is cheap, so it is done in the hope that the work goes on this many times as long.
_MORE_TO_COME = 4
_SECONDS_A_BYTE = 0.01  # of a file of lost time, which processes append to


class Demand:
    """The time that one kind of work has lost for want of kernels. Get one from `demand_for`."""

    def __init__(self, work: Hashable) -> None:
        self._work = work
        self.lost = 0.0
        self._lost_earlier: float | None = None  # by other processes, once it has been read
        self._on_file: float | None = None  # how much of `lost` is, once a kernel has been missed
        self._next_look = 0.0
        self._is_compiling = self._is_met = False

    def lose(self, seconds: float) -> None:
        """Note time that the kernels would have saved."""
        self.lost += seconds
        if self._on_file is not None and (count := (self.lost - self._on_file) // _SECONDS_A_BYTE):
            self._on_file += count * _SECONDS_A_BYTE
            with suppress(OSError):
                file = cache.lost_file(self._work)
                file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with file.open("ab") as stream:
                    stream.write(bytes(min(int(count), 1000)))

    def may_pay(self, ahead: float = 0.0) -> bool:
        """Whether it is worth asking for kernels. If not, a caller can spare itself its imports."""
        if self._is_compiling or self._is_met:
            return True
        return self.lost + ahead >= self._next_look and self.price(Readiness.CACHED) <= ahead

    def kernels(
        self, module: str, constant: Hashable, ahead: float = 0.0, *, wait: bool = True
    ) -> Kernels | None:
        """The kernels if they pay, given the seconds that they would save in the work ahead.

        Without `wait` they are compiled in the background. It never raises `KernelError`.
        """
        if self._is_compiling:
            kernels = kernels_if_ready(module, constant)
        elif is_loaded(module, constant):
            return load_kernels(module, constant)
        elif self.may_pay(ahead):
            self._next_look = self.lost + ahead + Readiness.CACHED.value
            kernels = self._look(module, constant, ahead, wait)
        else:
            return None
        if kernels:
            self.meet(Readiness.CACHED if self._on_file is None else Readiness.UNCOMPILED)
        return kernels

    def price(self, found: Readiness) -> float:
        """The seconds that the work ahead must save to pay for kernels that are so ready."""
        loading = min(found.value, Readiness.CACHED.value)
        compiling = found.value - loading
        if compiling:
            compiling -= self.lost + self._earlier()
        return max(0.0, loading - _MORE_TO_COME * self.lost) + max(0.0, compiling)

    def miss(self) -> None:
        """Note that a kernel would be in use if it were cached. Later processes hear of that."""
        if self._on_file is None:
            self._earlier()
            self._on_file = 0.0

    def meet(self, found: Readiness) -> None:
        """Note that kernels which were so ready are now in use. A compile uses up the time lost."""
        self._is_compiling, self._is_met = False, True
        if found is Readiness.UNCOMPILED:
            self.lost, self._lost_earlier, self._on_file = 0.0, 0.0, None
            with suppress(OSError):
                cache.lost_file(self._work).unlink()

    def _look(self, module: str, constant: Hashable, ahead: float, wait: bool) -> Kernels | None:
        found = readiness(module, constant)
        if found is Readiness.UNCOMPILED:
            self.miss()
        if self.price(found) > ahead:
            return None
        if found is Readiness.UNCOMPILED and not wait:
            self._is_compiling = True
            return kernels_if_ready(module, constant)
        with suppress(KernelError):
            return load_kernels(module, constant)
        return None

    def _earlier(self) -> float:
        if self._lost_earlier is None:
            self._lost_earlier = 0.0
            with suppress(OSError):
                self._lost_earlier = cache.lost_file(self._work).stat().st_size * _SECONDS_A_BYTE
        return self._lost_earlier


@lru_cache(256)
def demand_for(*work: Hashable) -> Demand:
    """For a kind of work that the same kernels serve. Its `repr` is the same in every process."""
    return Demand(work)
