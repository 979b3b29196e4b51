"""Loading machine code and calling it. `functions.define_entry` says how arguments travel."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from typing import Any

from .records import words_of
from .target import target_machine

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


class Call:
    """A kernel with its arguments, to call many times. `call[i] = value` changes one of them."""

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


@cache
def _yield_address() -> int:
    """Of the C function that lets another thread run."""
    if sys.platform == "win32":
        function = ctypes.WinDLL("kernel32").SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0
