"""Linux control groups, through which containers and job schedulers limit a process."""

import os
from contextlib import suppress
from functools import cache

from .files import AnyPath

# Lines of memory.stat. Shared memory is counted with the file cache, but cannot be given back.
_TAKEN = ("anon", "shmem")
_TAKEN_IN_VERSION_1 = ("total_rss", "total_shmem")


def container_room(root: AnyPath = "/") -> list[int]:
    """What is left under each control group that holds this process, which psutil leaves out."""
    room = []
    for folder in _control_groups("memory", root):
        # Past memory.high a process is not killed, but slowed to a crawl.
        for limit_file in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # no such limit here, or it is "max"
                (limit,) = map(int, _words_in(folder, limit_file))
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
