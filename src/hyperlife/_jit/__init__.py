"""Compiled loops, and how they are compiled and cached.

Engines import only `load_kernels`; the modules that import Numba load when a kernel is compiled.
"""

from .loader import Kernels, Readiness, load_kernels, readiness

__all__ = ["Kernels", "Readiness", "load_kernels", "readiness"]
