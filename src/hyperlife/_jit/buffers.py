"""Arrays for kernels."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LANES = 8  # 64-bit words in the widest vector
_CACHE_LINE = 64
# NumPy asks Linux for huge pages from two pages' worth up. One is cleared in the time of about 50
# faults on small pages, and scattered reads in it seldom miss the address cache.
_HUGE_PAGE = 2**21


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line or a huge page. Pages take no memory until written."""
    size = count * np.dtype(dtype).itemsize
    unit = _HUGE_PAGE if size > _HUGE_PAGE // 2 else _CACHE_LINE
    raw = np.zeros(size + -size % unit + unit, np.uint8)
    start = -raw.ctypes.data % unit
    return raw[start : start + size].view(dtype)
