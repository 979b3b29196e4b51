"""Finds a module's machine code in the cache, or has it compiled.

A module is named from the top of the package, and lists its entry points in `ENTRIES`. They are
specialised on a constant: any value that can be hashed and pickled, and whose `key`, or else whose
`repr`, tells its whole content.

Numba's own cache is not used: it can hand one process another's closure, goes stale when a callee
in another file changes, and needs all of Numba imported. Object code needs llvmlite alone.
"""

import math
import os
import threading
from collections.abc import Hashable
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING

from .._base.clock import loading
from .._base.errors import HyperlifeError, KernelError
from . import cache
from .calls import Kernels, link

if TYPE_CHECKING:
    import logging

    from .child import Compilation

_loaded: dict[tuple[str, Hashable], Kernels] = {}
_background: dict[tuple[str, Hashable], "Compilation"] = {}
_failed_in_background: set[tuple[str, Hashable]] = set()
_failure: str | None = None  # why no kernel can be built
_lock = threading.Lock()


class Readiness(Enum):
    """The seconds to charge for getting kernels. Compiling takes longer, but serves later runs."""

    LOADED = 0.0
    CACHED = 0.03
    UNCOMPILED = 1.0
    IMPOSSIBLE = math.inf


def readiness(module: str, constant: Hashable = None) -> Readiness:
    if (module, constant) in _loaded:
        return Readiness.LOADED
    if _failure:
        return Readiness.IMPOSSIBLE
    return Readiness.CACHED if cache.holds(module, constant) else Readiness.UNCOMPILED


def is_loaded(module: str, constant: Hashable) -> bool:
    return (module, constant) in _loaded


def load_kernels(module: str, constant: Hashable = None) -> Kernels:
    """The module's entry points, compiled now if need be."""
    if (kernels := _loaded.get((module, constant))) is None:
        with loading(), _lock:
            if (module, constant) not in _loaded:
                _loaded[module, constant] = _load_or_give_up(module, constant)
        kernels = _loaded[module, constant]
    return kernels


def kernels_if_ready(module: str, constant: Hashable, *, start: bool = False) -> Kernels | None:
    """The entry points if that takes no wait for a compiler. It never raises.

    With `start`, it has them compiled in the background, unless another compile is running.
    """
    key = (module, constant)
    if key in _loaded or _failure or _checks_bounds() or key in _failed_in_background:
        return _loaded.get(key)
    if (key in _background and not _background[key].is_done) or not _lock.acquire(blocking=False):
        return None
    try:
        with loading():
            if key in _background:
                _loaded[key] = link(_background.pop(key).result())
            elif cache.holds(*key) and (code := cache.read(*key)):
                _loaded[key] = link(code)
            elif start and all(other.is_done for other in _background.values()):
                _background[key] = _compilation(*key)
    except (OSError, RuntimeError, ImportError) as error:
        _log().debug("Compiling in the background failed: %s", error)
        _failed_in_background.add(key)
    finally:
        _lock.release()
    return _loaded.get(key)


def _load_or_give_up(module: str, constant: Hashable) -> Kernels:
    global _failure
    cause = None
    if not _failure:
        try:
            return _load(module, constant)
        except (MemoryError, HyperlifeError):
            raise
        except Exception as error:  # a changed compiler can raise anything
            cause = error
            _failure = ": ".join([type(error).__name__, *str(error).splitlines()[:1]])[:200]
            _log().warning("No kernel can be built here (%s), so only NumPy can run.", _failure)
    raise KernelError(
        f"This needs a compiled kernel, and none can be built ({_failure})."
    ) from cause


def _load(module: str, constant: Hashable) -> Kernels:
    if _checks_bounds():
        from .compiler import checked_kernels

        return checked_kernels(module, constant)
    try:
        code = cache.read(module, constant)
        if code is None:
            owner = module.split(".")[1 if module.count(".") > 1 else 0].lstrip("_")
            _log().warning("Compiling the %s kernel; it takes a few seconds.", owner)
            started = _background.pop((module, constant), None)
            code = (started or _compilation(module, constant)).result()
        return link(code)
    except (OSError, RuntimeError) as error:
        _log().debug("Compiling in this process instead: %s", error)
        from .compiler import kernels_in_process

        return kernels_in_process(module, constant)


def _compilation(module: str, constant: Hashable) -> "Compilation":
    from .child import Compilation

    return Compilation(module, constant, partial(cache.write, module, constant))


def _checks_bounds() -> bool:
    return os.environ.get("NUMBA_BOUNDSCHECK") == "1"


def _log() -> "logging.Logger":
    import logging

    return logging.getLogger("hyperlife")


def _forget_other_threads() -> None:
    global _lock
    _lock = threading.Lock()
    _background.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)
