"""Linux control groups, through which containers and job schedulers limit a process."""

import os

from .files import AnyPath


def control_groups(controller: str, root: AnyPath) -> list[str]:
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


def words_in(folder: str, *files: str) -> list[str]:
    return [word for name in files for word in _text(folder, name).split()]


def _text(folder: AnyPath, name: str) -> str:
    with open(os.path.join(folder, name), "rb") as stream:
        return os.fsdecode(stream.read())
