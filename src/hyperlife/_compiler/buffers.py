"""Arrays for kernels."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LANES = 8  # 64-bit words in the widest vector
_CACHE_LINE = 64
_HUGE_PAGE = 2**21


def aligned_zeros(count: int, dtype: DTypeLike, *, all_used: bool = False) -> NDArray[Any]:
    """Zeros that start on a cache line. Pages take no memory until they are written.

    A large array that will be `all_used` lies on whole huge pages, which NumPy asks Linux for.
    That spares a fault for each small page, and most misses in the address cache.
    """
    size = count * np.dtype(dtype).itemsize
    unit = _HUGE_PAGE if all_used and size >= _HUGE_PAGE // 2 else _CACHE_LINE
    raw = np.zeros(size + -size % unit + unit, np.uint8)
    start = -raw.ctypes.data % unit
    return raw[start : start + size].view(dtype)
