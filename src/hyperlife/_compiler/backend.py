"""Turns a kernel module into object code."""

from collections.abc import Callable, Hashable, Iterable
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm

from .assembly import Module
from .functions import define_entry
from .target import checks_bounds, target_machine


def compile_module(module: str, constant: Hashable) -> bytes:
    """It lists its `ENTRIES`. LLVM unrolls and vectorises its loops only if it sets `VECTORISE`."""
    source = import_module(f"..{module}", __package__)
    return object_code(source.ENTRIES, constant, getattr(source, "VECTORISE", False))


def object_code(
    entries: Iterable[Callable[..., Any]], constant: Hashable, vectorise: bool = False
) -> bytes:
    """A line of entry names, then an object file."""
    module, names = Module(constant, checks_bounds()), []
    for entry in entries:
        define_entry(module, entry.__wrapped__)  # type: ignore[attr-defined]
        names.append(entry.__name__)
    machine = target_machine()
    code = llvm.parse_assembly(module.text(), llvm.create_context())
    code.triple, code.data_layout = machine.triple, str(machine.target_data)
    code.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = vectorise
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(code, passes)
    object_file: bytes = machine.emit_object(code)
    return " ".join(names).encode() + b"\n" + object_file
