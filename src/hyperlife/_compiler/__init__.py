"""Compiled loops, and how they are compiled and cached. Nothing here knows about Life.

The modules that import Numba load only when a kernel is compiled.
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
