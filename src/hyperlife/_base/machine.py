"""What the machine allows: the memory limit, checked before anything large is allocated, and the
Linux control groups through which containers and job schedulers limit a process."""

import os
import re
import sys
from contextlib import suppress
from functools import cache

from .arguments import whole_number
from .errors import BadValueError, MemoryLimitError
from .files import AnyPath
from .lazy import cached_property, loading
from .text import brief, decimal, quoted

# Below this, asking the system what is available would cost more than the allocation.
_ALWAYS_FITS = 16 * 2**20
_UNLIMITED = 2**62  # version 1 spells no limit as a number past this
# Lines of memory.stat. Shared memory is counted with the file cache, but cannot be given back.
_TAKEN = ("anon", "shmem")
_TAKEN_IN_VERSION_1 = ("total_rss", "total_shmem")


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
        import resource

        address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
        if address_space != resource.RLIM_INFINITY:
            room.append(address_space - psutil.Process().memory_info().vms)
    return max(0, min(room))


def container_room(root: AnyPath = "/") -> list[int]:
    """What is left under each control group that holds this process, which psutil leaves out."""
    room = []
    for folder in _control_groups("memory", root):
        # Past memory.high a process is not killed, but slowed to a crawl.
        for limit_file in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # no such limit here, or it is "max"
                (limit,) = map(int, _words_in(folder, limit_file))
                if limit > _UNLIMITED:
                    continue
                words = _words_in(folder, "memory.stat")
                counts = dict(zip(words[::2], words[1::2], strict=True))
                taken = _TAKEN_IN_VERSION_1 if "total_rss" in counts else _TAKEN
                room.append(limit - sum(int(counts.get(name, 0)) for name in taken))
    return room


@cache
def container_cores(root: AnyPath = "/") -> tuple[int, ...]:
    """The processor quota of each control group that holds this process, rounded up to cores."""
    quotas = []
    for folder in _control_groups("cpu", root):
        for files in (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")):
            with suppress(OSError, ValueError):  # no such quota here, or it is "max"
                quota, period = map(int, _words_in(folder, *files))
                if quota > 0 and period > 0:
                    quotas.append(-(-quota // period))
    return tuple(quotas)


def _control_groups(controller: str, root: AnyPath) -> list[str]:
    """The folders of every group that may limit this process. Some may not exist."""
    try:
        memberships = _text(root, "proc/self/cgroup").splitlines()
    except OSError:
        return []
    folders = []
    for membership in memberships:
        controllers, _, group = membership.partition(":")[2].partition(":")
        # Version 2 has one tree and names no controllers; version 1 has a tree for each.
        if not controllers or controller in controllers.split(","):
            mount = os.path.join(root, "sys/fs/cgroup", controllers and controller)
            names = [name for name in group.split("/") if name]
            folders += [os.path.join(mount, *names[:depth]) for depth in range(len(names) + 1)]
    return folders


def _words_in(folder: str, *files: str) -> list[str]:
    return [word for name in files for word in _text(folder, name).split()]


def _text(folder: AnyPath, name: str) -> str:
    with open(os.path.join(folder, name), "rb") as stream:
        return os.fsdecode(stream.read())
