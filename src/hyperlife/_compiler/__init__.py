"""Compiled loops, and how they are compiled and cached. Nothing here knows about Life.

A kernel imports `language`, and its host `records` and the names here. LLVM is imported only when a
kernel is compiled or loaded.
"""

from .._base.errors import KernelError
from .calls import Call, Kernel, Kernels
from .loader import Readiness, kernels_if_ready, load_kernels, readiness

__all__ = [
    "Call",
    "Kernel",
    "KernelError",
    "Kernels",
    "Readiness",
    "kernels_if_ready",
    "load_kernels",
    "readiness",
]
