"""The memory limit, checked before anything large is allocated."""

import re
import sys
from contextlib import suppress

from .arguments import whole_number
from .caching import cached_property
from .clock import loading
from .containers import container_room
from .errors import BadValueError, MemoryLimitError
from .text import brief, decimal, quoted

# Below this, asking the system what is available would cost more than the allocation.
_ALWAYS_FITS = 16 * 2**20


class Memory:
    """A limit in bytes on working data: the one given, or half of what is available."""

    def __init__(self, limit: int | str | None = None) -> None:
        if isinstance(limit, str):
            limit = _parse_bytes(limit)
        self.given = None if limit is None else whole_number(limit, "The memory limit", least=1)

    @cached_property
    def limit(self) -> int:
        return _available() // 2 if self.given is None else self.given

    def fits(self, size: int) -> bool:
        return (self.given is None and size <= _ALWAYS_FITS) or size <= self.limit

    def require(self, size: int, what: str) -> None:
        """Refuse `what` unless `size` bytes, all that it holds at once, are within the limit."""
        if not self.fits(size):
            raise MemoryLimitError(
                f"{what} needs {_spell_bytes(size)}, "
                f"past the memory limit of {_spell_bytes(self.limit)}."
            )
        if self.given is not None and size > max(_ALWAYS_FITS, self.given // 4):
            _give_back_freed_memory()


def _give_back_freed_memory() -> None:
    """glibc keeps what NumPy has freed, which would add to the peak of a large allocation."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError, OSError):  # another C library
            ctypes.CDLL(None).malloc_trim(0)


def _parse_bytes(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,30}(?:\.[0-9]+)?) ?(?:([kmgt])(i?))?b?", text.strip().lower())
    if not match:
        raise BadValueError(f"{quoted(text)} is not an amount of memory. Write it like 500MB.")
    base = 1024 if match[3] else 1000
    return int(decimal(match[1]) * base ** " kmgt".index(match[2] or " "))


def _spell_bytes(size: int) -> str:
    if size < 10**15:
        for unit, scale in (("TB", 10**12), ("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
            if size >= scale:
                return f"{size / scale:.4g} {unit}"
    return f"{brief(size)} bytes"


def _available() -> int:
    with loading():
        import psutil

    room = [int(psutil.virtual_memory().available), *container_room()]
    if sys.platform == "linux":
        process = psutil.Process()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            room.append(address_space - process.memory_info().vms)
    return max(0, min(room))
