"""Finds a module's machine code in the cache or compiles it, and calls it. It knows no Life.

A kernel imports `language`, and its host `records` and the names here. LLVM is imported only when a
kernel is compiled or loaded.

A module is named from the top of the package, and lists its entry points in `ENTRIES`. They are
specialised on a constant: any value that can be hashed, and whose `key`, or else whose `repr`,
tells its whole content.
"""

import ctypes
import math
import os
import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from enum import Enum
from itertools import chain
from typing import Any

from .._base.errors import KernelError, logger
from .._base.lazy import loading
from . import cache
from .records import words_of
from .target import target_machine

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


class Call:
    """A kernel with its arguments, to call many times. `call[i] = value` changes one of them.

    `backend._define_entry` says how they travel.
    """

    __slots__ = ("_address", "_arguments", "_entry", "_words")

    def __init__(self, entry: Callable[[int], int], arguments: Sequence[Any]) -> None:
        self._entry = entry
        self._arguments = list(arguments)  # keeps the arrays alive
        words = chain((0, 0), *map(words_of, arguments))
        self._words = (ctypes.c_int64 * (2 + 2 * len(arguments)))(*words)
        self._address = ctypes.addressof(self._words)

    def __setitem__(self, index: int, argument: Any) -> None:
        self._words[2 * index + 2], self._words[2 * index + 3] = words_of(argument)
        self._arguments[index] = argument

    def __call__(self) -> int:
        result = self._entry(self._address)
        if fault := self._words[0]:
            raise IndexError(ctypes.string_at(fault).decode())
        return result


class Kernel:
    """An entry point. It takes integers, contiguous arrays and records, and gives an integer."""

    def __init__(self, address: int, owner: object) -> None:
        entry: Any = _ENTRY(address)
        entry.owner = owner  # the machine code lives as long as its owner
        self._entry: Callable[[int], int] = entry

    def __call__(self, *arguments: Any) -> int:
        return Call(self._entry, arguments)()

    def prepare(self, *arguments: Any) -> Call:
        return Call(self._entry, arguments)


Kernels = dict[str, Kernel]  # a module's entry points by name

_loaded: dict[tuple[str, Hashable], Kernels] = {}
_failures: dict[tuple[str, Hashable], str] = {}  # why each cannot be built
_lock = threading.Lock()  # held while anything is compiled or linked


def link(code: bytes) -> Kernels:
    """Load what the compiler wrote: a line of entry names, then one object file."""
    import llvmlite.binding as llvm

    names, _, object_file = code.partition(b"\n")
    llvm.add_symbol("hyperlife_yield", _yield_address())
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    linker.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    linker.finalize_object()
    addresses = {
        name: linker.get_function_address(f"entry_{name}") for name in names.decode().split()
    }
    if not all(addresses.values()):
        raise RuntimeError("the object code lacks an entry point")
    return {name: Kernel(address, linker) for name, address in addresses.items()}


def _yield_address() -> int:
    """Of the C function that lets another thread run."""
    if sys.platform == "win32":
        function = ctypes.WinDLL("kernel32").SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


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
    with loading():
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


def kernels_if_ready(module: str, constant: Hashable) -> Kernels | None:
    """The entry points if that takes no wait for a compiler. It never raises `KernelError`.

    Otherwise another thread compiles them, unless a compile is running. The process waits for
    that thread when it exits, so the next one finds them in the cache.
    """
    key = (module, constant)
    if key not in _loaded and key not in _failures and not _lock.locked():
        if cache.holds(module, constant):
            _try_to_load(module, constant)
        else:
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

            logger().info("Compiling %s.", module)
            code = compile_module(module, constant)
            cache.write(module, constant, code)
        _loaded[key] = link(code)
    except MemoryError:
        raise
    except Exception as error:  # a changed LLVM can raise anything
        cause = "".join(str(error).splitlines()[:1])[:200].rstrip(".") or type(error).__name__
        if cause not in _failures.values():
            logger().warning("A kernel cannot be built (%s), so slower code must do.", cause)
        logger().debug("Building %s failed.", module, exc_info=True)
        _failures[key] = cause


if hasattr(os, "register_at_fork"):  # a child must not inherit LLVM in the middle of a compile
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )
