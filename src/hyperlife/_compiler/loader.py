"""Finds a module's machine code in the cache, or compiles it.

A module is named from the top of the package, and lists its entry points in `ENTRIES`. They are
specialised on a constant: any value that can be hashed, and whose `key`, or else whose `repr`,
tells its whole content.
"""

import math
import os
import threading
from collections.abc import Hashable
from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING

from .._base.errors import KernelError
from .._base.lazy import loading
from . import cache
from .calls import Kernels, link

if TYPE_CHECKING:
    import logging

_loaded: dict[tuple[str, Hashable], Kernels] = {}
_failures: dict[tuple[str, Hashable], str] = {}  # why each cannot be built
_lock = threading.Lock()  # held while anything is compiled or linked


class Readiness(Enum):
    """About how many seconds it takes to get kernels."""

    LOADED = 0.0
    CACHED = 0.03
    UNCOMPILED = 0.25
    IMPOSSIBLE = math.inf


def readiness(module: str, constant: Hashable = None) -> Readiness:
    if (module, constant) in _loaded:
        return Readiness.LOADED
    if (module, constant) in _failures:
        return Readiness.IMPOSSIBLE
    return Readiness.CACHED if cache.holds(module, constant) else Readiness.UNCOMPILED


def is_loaded(module: str, constant: Hashable) -> bool:
    return (module, constant) in _loaded


def load_kernels(module: str, constant: Hashable = None) -> Kernels:
    """The module's entry points, compiled now if need be."""
    key = (module, constant)
    if key not in _loaded:
        with loading(), _lock:
            _load(module, constant)
        if key in _failures:
            cause = _failures[key]
            raise KernelError(f"This needs a compiled kernel, which cannot be built ({cause}).")
    return _loaded[key]


def kernels_if_ready(module: str, constant: Hashable, *, start: bool = False) -> Kernels | None:
    """The entry points if that takes no wait for a compiler. It never raises `KernelError`.

    With `start`, another thread compiles them, unless a compile is running. The process waits for
    that thread when it exits, so the next one finds them in the cache.
    """
    key = (module, constant)
    if key not in _loaded and key not in _failures and not _lock.locked():
        if cache.holds(module, constant):
            _try_to_load(module, constant)
        elif start:
            threading.Thread(target=_try_to_load, args=key, daemon=False).start()
            return None
    return _loaded.get(key)


def _try_to_load(module: str, constant: Hashable) -> None:
    with suppress(KernelError):
        load_kernels(module, constant)


def _load(module: str, constant: Hashable) -> None:
    key = (module, constant)
    if key in _loaded or key in _failures:
        return
    try:
        if (code := cache.read(module, constant)) is None:
            from .backend import compile_module

            _log().info("Compiling %s.", module)
            code = compile_module(module, constant)
            cache.write(module, constant, code)
        _loaded[key] = link(code)
    except MemoryError:
        raise
    except Exception as error:  # a changed LLVM can raise anything
        cause = "".join(str(error).splitlines()[:1])[:200].rstrip(".") or type(error).__name__
        if cause not in _failures.values():
            _log().warning("A kernel cannot be built (%s), so slower code must do.", cause)
        _log().debug("Building %s failed.", module, exc_info=True)
        _failures[key] = cause


def _log() -> "logging.Logger":
    import logging

    return logging.getLogger("hyperlife")


if hasattr(os, "register_at_fork"):  # a child must not inherit LLVM in the middle of a compile
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )
