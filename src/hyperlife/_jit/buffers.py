"""Arrays for kernels."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LANES = 8  # 64-bit words in the widest vector
_CACHE_LINE = 64


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line. Pages take no memory until they are written."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype)
