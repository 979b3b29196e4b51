"""Files replaced whole or not at all."""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import BinaryIO

from .errors import BadValueError, HyperlifeError, PathError, ResourceError
from .text import printable

AnyPath = str | os.PathLike[str]

# Windows cannot replace a file that a viewer, a backup or a virus scanner has open.
_WAITS_FOR_A_READER = (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()


def path_text(path: AnyPath) -> str:
    """A caller's path, checked to be one."""
    if not isinstance(path, str | bytes | os.PathLike):
        raise BadValueError(f"A file's path is text or a Path, not {type(path).__name__}.")
    if "\0" in (text := os.fsdecode(path)):
        raise BadValueError("A file's path cannot hold a NUL character.")
    return text


def file_error(error: OSError, action: str, path: AnyPath) -> HyperlifeError:
    """The one-line error for a failure to `action` (read, write) a file."""
    out_of_room = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    kind = ResourceError if out_of_room else PathError
    reason = (error.strerror or str(error)).lower()
    return kind(f"Cannot {action} {printable(os.fspath(path))}: {reason}.")


@contextmanager
def replacing(path: AnyPath) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only when all of them are on the disk."""
    try:
        if is_stream(path):
            descriptor = _own_output(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        with _draft(path) as (stream, draft, target):
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            stream.close()
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            _replace(draft, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error(error, "write", path) from None


def check_writable(path: AnyPath) -> None:
    """Fail now if `replacing(path)` would fail to start."""
    try:
        if not is_stream(path):
            with _draft(path):
                pass
    except OSError as error:
        raise file_error(error, "write", path) from None


def check_spares_inputs(output: AnyPath, inputs: Iterable[AnyPath], lost: str = "it") -> None:
    """Refuse an output that is one of the inputs, under any name. `-` is standard input."""
    if output == "-" or not os.path.isfile(output) or not any(_is_at(output, p) for p in inputs):
        return
    raise BadValueError(
        f"{printable(os.fspath(output))} is an input of this command, and writing there would "
        f"lose {lost}. Choose another file."
    )


def is_stream(path: AnyPath) -> bool:
    """Pipes, devices and the files that take this process's output are written in place."""
    is_device = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_device or _own_output(path) is not None


def same_file(first: os.stat_result, second: os.stat_result) -> bool:
    """Windows numbers every pipe, console and device 0, which says nothing about them."""
    return first.st_ino != 0 and os.path.samestat(first, second)


@contextmanager
def unused_name(stem: str, suffix: str) -> Iterator[str]:
    """Reserve `stem.suffix`, or else `stem-2.suffix` and so on. An error gives it up again."""
    for number in count(1):
        path = f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}"
        try:
            open(path, "xb").close()
            break
        except OSError as error:
            if not os.path.lexists(path):
                raise file_error(error, "write", path) from None
    try:
        yield path
    except BaseException:
        with suppress(OSError):
            os.unlink(path)
        raise


def _is_at(file: AnyPath, path: AnyPath) -> bool:
    with suppress(OSError, ValueError):
        return same_file(os.stat(file), os.fstat(0) if path == "-" else os.stat(path))
    return False


def _replace(draft: str, target: str) -> None:
    for seconds in _WAITS_FOR_A_READER:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(seconds)
    return os.replace(draft, target)


def _own_output(path: AnyPath) -> int | None:
    """The descriptor, if the path is standard output or error under some name."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if same_file(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def _draft(path: AnyPath) -> Iterator[tuple[BinaryIO, str, str]]:
    target = os.path.realpath(path)
    if os.path.isdir(target) or os.fspath(path).endswith(("/", os.sep)):
        raise OSError(errno.EISDIR, "it is a folder")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            yield stream, draft, target
    finally:
        with suppress(OSError):
            os.unlink(draft)
