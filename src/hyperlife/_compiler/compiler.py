"""Turns a kernel module into machine code."""

from collections.abc import Hashable
from importlib import import_module
from inspect import signature
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from .language import ConstantType
from .numba_calls import CheckedKernel, Kernel, Kernels
from .symbols import unavailable_symbols
from .vectors import INT64, target_features


def kernels_in_process(module: str, constant: Hashable) -> Kernels:
    entries = _compile_entries(module, constant)
    return {name: Kernel(entry.address, entry) for name, entry in entries.items()}


def _compile_entries(module: str, constant: Hashable) -> dict[str, Any]:
    """Each entry point as a C function of one array, which holds its arguments."""
    return {name: _c_function(entry, constant) for name, entry in _entries(module).items()}


def checked_kernels(module: str, constant: Hashable) -> Kernels:
    """The entry points through ordinary Numba, on whole arrays, so that bounds are checked."""
    return {name: _checked(entry, constant) for name, entry in _entries(module).items()}


def object_code(module: str, constant: Hashable) -> bytes:
    """A line of entry names, then an object file that needs nothing from Numba or Python."""
    entries = _compile_entries(module, constant)
    whole = None
    for name, entry in entries.items():
        part = llvm.parse_assembly(entry.inspect_llvm())
        part.get_function(entry.native_name).name = f"entry_{name}"
        if whole is None:
            whole = part
        else:
            whole.link_in(part)
    assert whole is not None
    for symbol in (*whole.functions, *whole.global_variables):
        if not symbol.is_declaration and not symbol.name.startswith("entry_"):
            symbol.linkage = "internal"

    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=numba.config.CPU_NAME or llvm.get_host_cpu_name(),
        features=target_features(),
        opt=3,
        jit=True,
    )
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    if getattr(_module(module), "AS_WRITTEN", False):
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(whole, passes)

    code: bytes = machine.emit_object(whole)
    if outside := unavailable_symbols(code):
        raise RuntimeError(f"the {module} kernel depends on {sorted(outside)}")
    return " ".join(entries).encode() + b"\n" + code


def _module(module: str) -> Any:
    """It lists its `ENTRIES`. With `AS_WRITTEN`, LLVM neither unrolls nor vectorises its loops."""
    return import_module(f"..{module}", __package__)


def _entries(module: str) -> dict[str, Any]:
    return {entry.__name__: entry for entry in _module(module).ENTRIES}


def _parameter_types(entry: Any) -> list[Any]:
    """After the constant, each parameter is an integer or is annotated with its element type."""
    _, *parameters = signature(entry.py_func).parameters.values()
    return [
        types.int64 if p.annotation is int else types.CPointer(p.annotation.__metadata__[0])
        for p in parameters
    ]


def _c_function(entry: Any, constant: Hashable) -> Any:
    kinds = (ConstantType(constant), *_parameter_types(entry))
    entry.compile(kinds)
    compiled = entry.overloads[kinds]

    def declare(typing_context: Any, array: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = [context.get_dummy_value()]
            for index, kind in enumerate(kinds[1:]):
                value = builder.load(builder.gep(values[0], [INT64(index)]))
                if kind != types.int64:
                    value = builder.inttoptr(value, context.get_value_type(kind))
                arguments.append(value)
            context.add_linking_libs([compiled.library])
            # Kernels never raise, so the status goes unread and no code to report it is kept.
            _, result = context.call_internal_no_propagate(
                builder, compiled.fndesc, compiled.signature, arguments
            )
            return context.cast(builder, result, compiled.signature.return_type, types.int64)

        return types.int64(array), emit

    call = intrinsic(declare)
    return numba.cfunc(types.int64(types.CPointer(types.int64)))(lambda array: call(array))


def _checked(entry: Any, constant: Hashable) -> Kernel:
    def declare(typing_context: Any) -> Any:
        return ConstantType(constant)(), lambda context, *_: context.get_dummy_value()

    the_constant = intrinsic(declare)
    run = numba.njit(lambda *arguments: entry(the_constant(), *arguments), nogil=True)
    kinds = _parameter_types(entry)

    def call(*arguments: Any) -> int:
        flat = (
            int(value) if kind == types.int64 else np.frombuffer(value, str(kind.dtype))
            for value, kind in zip(arguments, kinds, strict=True)
        )
        return int(run(*flat))

    return CheckedKernel(call)
