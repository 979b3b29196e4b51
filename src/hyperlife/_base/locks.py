"""One writer at a time for a file. The system drops the lock however its holder ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .files import AnyPath, is_stream


@contextmanager
def sole_writer(path: AnyPath) -> Iterator[bool]:
    """False if another process is the writer. Where there are no locks, it is always true.

    The lock is on a hidden file beside `path`, because each write replaces the file itself.
    """
    target = Path(os.path.realpath(path))
    with ExitStack() as undo:
        is_ours = True
        with suppress(OSError):
            is_ours = is_stream(path) or _lock(target.with_name(f".{target.name}.lock"), undo)
        yield is_ours


def _lock(path: Path, undo: ExitStack) -> bool:
    if sys.platform == "win32":
        import msvcrt

        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TEMPORARY)
        undo.callback(os.close, descriptor)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    import fcntl

    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        undo.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            break  # a file system without locks
        if os.fstat(descriptor).st_nlink:  # else its last holder has just removed it
            break
    undo.callback(_remove, path)
    return True


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
