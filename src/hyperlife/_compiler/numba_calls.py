"""Calling machine code. An entry point takes one array of 64-bit integers and addresses."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


class Call:
    """A kernel with its arguments, to call many times. `call[i] = value` changes one of them."""

    __slots__ = ("_address", "_arguments", "_entry", "_values")

    def __init__(self, entry: Callable[..., int], arguments: Sequence[Any]) -> None:
        self._entry = entry
        self._arguments = list(arguments)  # keeps the arrays alive
        self._values = (ctypes.c_int64 * len(arguments))(*map(_value, arguments))
        self._address = ctypes.addressof(self._values)

    def __setitem__(self, index: int, argument: Any) -> None:
        self._values[index], self._arguments[index] = _value(argument), argument

    def __call__(self) -> int:
        return self._entry(self._address)


class Kernel:
    """An entry point. It takes contiguous arrays and integers, and gives an integer."""

    def __init__(self, address: int, owner: object) -> None:
        entry: Any = _ENTRY(address)
        entry.owner = owner  # the machine code lives as long as its owner
        self._entry: Callable[..., int] = entry

    def __call__(self, *arguments: Any) -> int:
        return self.prepare(*arguments)()

    def prepare(self, *arguments: Any) -> Call:
        return Call(self._entry, arguments)


class CheckedKernel(Kernel):
    """An entry point that takes the arrays themselves, and so can check their bounds."""

    def __init__(self, function: Callable[..., int]) -> None:
        self._entry = function

    def prepare(self, *arguments: Any) -> Call:
        return _CheckedCall(self._entry, arguments)


class _CheckedCall(Call):
    def __call__(self) -> int:
        return self._entry(*self._arguments)


Kernels = dict[str, Kernel]  # a module's entry points by name


def link(code: bytes) -> Kernels:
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
    return {name: Kernel(address, linker) for name, address in addresses.items()}


def _value(argument: Any) -> Any:
    if isinstance(argument, int) or not hasattr(argument, "nbytes") or not argument.ndim:
        return argument
    try:  # four times as fast as asking NumPy
        return ctypes.addressof(ctypes.c_char.from_buffer(argument))
    except (TypeError, ValueError):  # it is read-only or empty
        return argument.ctypes.data
