"""Finds a module's machine code in the cache, or has it compiled, and makes it callable.

Numba's own cache is not used: it can hand one process another's closure, goes stale when a callee
in another file changes, and needs all of Numba imported. Object code needs llvmlite alone.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, Any

from .._base.clock import loading
from .._rules import Rule
from . import cache

if TYPE_CHECKING:
    import logging

# A module's entry points by name. Each takes contiguous arrays and integers, and gives an integer.
Kernels = dict[str, Callable[..., int]]

_loaded: dict[tuple[str, Rule], Kernels] = {}
_lock = threading.Lock()
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(ctypes.c_int64))


class Readiness(Enum):
    """The seconds to charge for getting kernels. Compiling takes longer, but serves later runs."""

    LOADED = 0.0
    CACHED = 0.03
    UNCOMPILED = 0.4


def readiness(module: str, rule: Rule) -> Readiness:
    if (module, rule) in _loaded:
        return Readiness.LOADED
    return Readiness.CACHED if cache.holds(module, rule) else Readiness.UNCOMPILED


def load_kernels(module: str, rule: Rule) -> Kernels:
    """The `ENTRIES` of a module, named from the top of the package, specialised to a rule."""
    if (module, rule) not in _loaded:
        with loading(), _lock:
            if (module, rule) not in _loaded:
                _loaded[module, rule] = _load(module, rule)
    return _loaded[module, rule]


def _load(module: str, rule: Rule) -> Kernels:
    if os.environ.get("NUMBA_BOUNDSCHECK") == "1":
        from .compiler import checked_kernels

        return checked_kernels(module, rule)
    try:
        processor = _processor()
        code = cache.read(module, rule, processor)
        if code is None:
            owner = module.split(".")[1]
            _log().warning("Compiling the %s kernel for %s; it takes a few seconds.", owner, rule)
            code = _compile_apart(module, rule)
            cache.write(module, rule, processor, code)
        return _link(code)
    except (OSError, RuntimeError) as error:
        _log().debug("Compiling in this process instead: %s", error)
        from .compiler import compile_entries

        entries = compile_entries(module, rule)
        return {name: _callable(entry.address, entry) for name, entry in entries.items()}


def _log() -> "logging.Logger":
    import logging

    return logging.getLogger("hyperlife")


def _processor() -> str:
    import llvmlite.binding as llvm

    chosen = (os.environ.get(f"NUMBA_CPU_{part}", "") for part in ("NAME", "FEATURES"))
    host = (llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    return " ".join((llvm.get_process_triple(), *host, *chosen))


def _compile_apart(module: str, rule: Rule) -> bytes:
    """Compile in a child, which Ctrl-C can stop at once and whose memory is then given back."""
    import subprocess

    if not sys.executable or getattr(sys, "frozen", False):
        raise RuntimeError("there is no Python to start")
    child = subprocess.run(
        [sys.executable, "-P", "-m", f"{__package__}.compiler", module],
        input=str(rule).encode(),
        # The child optimises the whole module once, so Numba need not do each function.
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "NUMBA_OPT": "0",
            "NUMBA_DISABLE_JIT": "0",
        },
        capture_output=True,
        start_new_session=True,
        check=False,
    )
    if child.returncode:
        raise RuntimeError(child.stderr.decode(errors="replace"))
    return child.stdout[child.stdout.rindex(cache.MARK) + len(cache.MARK) :]


def _link(code: bytes) -> Kernels:
    """Load what the compiler wrote: a line of entry names, then one object file."""
    import llvmlite.binding as llvm

    names, _, object_file = code.partition(b"\n")
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    linker.finalize_object()
    addresses = {
        name: linker.get_function_address(f"entry_{name}") for name in names.decode().split()
    }
    if not all(addresses.values()):
        raise RuntimeError("the object code lacks an entry point")
    return {name: _callable(address, linker) for name, address in addresses.items()}


def _callable(address: int, owner: object) -> Callable[..., int]:
    """Every entry point takes one array of 64-bit values: integers and arrays' addresses."""
    entry: Any = _ENTRY(address)
    entry.owner = owner  # the machine code lives as long as its owner

    def call(*arguments: Any) -> int:
        values = [a.ctypes.data if hasattr(a, "ctypes") else a for a in arguments]
        status: int = entry((ctypes.c_int64 * len(values))(*values))
        return status

    return call
