"""The processor that kernels are compiled for, and whether they check their indices."""

import os
from functools import cache
from typing import Any

from .._base.errors import KernelError

# What `HYPERLIFE_CPU` may name, with the features that kernels ask about.
_PROCESSORS = {"haswell": "+avx,+avx2,+bmi,+bmi2,+lzcnt,+popcnt,+ssse3", "generic": ""}


def choices() -> tuple[str, bool]:
    """All that the environment says about the code."""
    return os.environ.get("HYPERLIFE_CPU", ""), checks_bounds()


def checks_bounds() -> bool:
    return os.environ.get("HYPERLIFE_BOUNDSCHECK") == "1"


@cache
def processor() -> tuple[str, str]:
    """Its name and features, as LLVM spells them."""
    import llvmlite.binding as llvm

    name, own = choices()[0], llvm.get_host_cpu_features().flatten()
    if not name:
        return llvm.get_host_cpu_name(), own
    if name not in _PROCESSORS:
        raise KernelError(f"HYPERLIFE_CPU may be {' or '.join(_PROCESSORS)}, not {name!r}.")
    if not {*_PROCESSORS[name].split(",")} <= {"", *own.split(",")}:
        raise KernelError(f"This processor cannot run code for HYPERLIFE_CPU={name}.")
    return name, _PROCESSORS[name]


@cache
def has_feature(name: str) -> bool:
    """Whether the target has one of LLVM's features, such as `avx2`."""
    return f"+{name}" in processor()[1].split(",")


def register_bits() -> int:
    """The vector width to plan for where a loop should keep its state in registers."""
    return 512 if has_feature("avx512vl") else 256 if has_feature("avx2") else 128


def target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=2, jit=True)
