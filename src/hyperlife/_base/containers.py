"""Linux control groups, through which containers and job schedulers limit a process."""

from pathlib import Path


def control_groups(controller: str, root: Path) -> list[Path]:
    """The folders of every group that may limit this process. Some may not exist."""
    try:
        memberships = (root / "proc/self/cgroup").read_text(errors="surrogateescape").splitlines()
    except OSError:
        return []
    folders = []
    for membership in memberships:
        controllers, _, group = membership.partition(":")[2].partition(":")
        # Version 2 has one tree and names no controllers; version 1 has a tree for each.
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controllers and controller)
            inner = Path(group.lstrip("/"))
            folders += [mount / level for level in (inner, *inner.parents)]
    return folders
