"""Turns a kernel module into machine code. Run as a program, it writes object code to stdout."""

import sys
from collections.abc import Callable
from importlib import import_module
from inspect import signature
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types
from numba.extending import intrinsic

from .._rules import Rule
from .cache import MARK
from .language import RuleType
from .vectors import INT64, target_features

# What LLVM may call on its own account, and every process has.
_C_LIBRARY = {"memset", "memcpy", "memmove"}


def compile_entries(module: str, rule: Rule) -> dict[str, Any]:
    """Each entry point as a C function of one array, which holds its arguments."""
    return {name: _c_function(entry, rule) for name, entry in _entries(module).items()}


def checked_kernels(module: str, rule: Rule) -> dict[str, Callable[..., int]]:
    """The entry points through ordinary Numba, on whole arrays, so that bounds are checked."""
    return {name: _checked(entry, rule) for name, entry in _entries(module).items()}


def object_code(module: str, rule: Rule) -> bytes:
    """A line of entry names, then an object file that needs nothing from Numba or Python."""
    entries = compile_entries(module, rule)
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
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(whole, passes)

    symbols = (*whole.functions, *whole.global_variables)
    outside = {s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")}
    if outside - _C_LIBRARY:
        raise RuntimeError(f"the {module} kernel depends on {sorted(outside)}")
    code: bytes = machine.emit_object(whole)
    return " ".join(entries).encode() + b"\n" + code


def _entries(module: str) -> dict[str, Any]:
    return {entry.__name__: entry for entry in import_module(f"..{module}", __package__).ENTRIES}


def _parameter_types(entry: Any) -> list[Any]:
    """After the rule, each parameter is an integer or is annotated with its element type."""
    _, *parameters = signature(entry.py_func).parameters.values()
    return [
        types.int64 if p.annotation is int else types.CPointer(p.annotation.__metadata__[0])
        for p in parameters
    ]


def _c_function(entry: Any, rule: Rule) -> Any:
    kinds = (RuleType(rule), *_parameter_types(entry))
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


def _checked(entry: Any, rule: Rule) -> Callable[..., int]:
    def declare(typing_context: Any) -> Any:
        return RuleType(rule)(), lambda context, *_: context.get_dummy_value()

    the_rule = intrinsic(declare)
    run = numba.njit(lambda *arguments: entry(the_rule(), *arguments), nogil=True)
    kinds = _parameter_types(entry)

    def call(*arguments: Any) -> int:
        flat = (
            int(value)
            if kind == types.int64
            else value.reshape(-1, copy=False).view(str(kind.dtype))
            for value, kind in zip(arguments, kinds, strict=True)
        )
        return int(run(*flat))

    return call


if __name__ == "__main__":
    sys.stdout.buffer.write(MARK + object_code(sys.argv[1], Rule(sys.stdin.read())))
