"""Compiled kernels on disk. A file is its key's and content's SHA-256, then the content."""

import os
import re
import sys
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from .._base.errors import HyperlifeError
from .target import choices

if TYPE_CHECKING:  # small jobs never get as far as needing it
    from pathlib import Path

MOST_BYTES = 32 * 2**20  # past this, the kernels that were used longest ago go
_CHECKSUM_BYTES = 32
_LOST_FILES = 1024  # kinds of work that share one get their kernels a little sooner
_IMPORT = r"from (\.+)([\w.]*) import (\([^)]*|.*)"


def holds(module: str, constant: Hashable) -> bool:
    """Whether the kernels are here for some processor, which spares asking LLVM for this one."""
    try:
        prefix = _prefix(module, constant)
        return any(name.startswith(prefix) for name in os.listdir(_folder()))
    except OSError:
        return False


def read(module: str, constant: Hashable) -> bytes | None:
    """The code, unless it is missing or damaged: a truncated object would crash the process."""
    path = _path(module, constant)
    try:
        content = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return code if checksum == _checksum(path, code) else None


def write(module: str, constant: Hashable, code: bytes) -> None:
    """Keep the code if the folder allows it."""
    from .._base.files import replacing

    path = _path(module, constant)
    with suppress(OSError, HyperlifeError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(_checksum(path, code) + code)
        _trim(path.parent)


def lost_file(work: Hashable) -> "Path":
    """Where `Demand` adds up the time that a kind of work has lost."""
    return _folder() / f"{int(_digest(repr(work).encode()), 16) % _LOST_FILES}.lost"


def _trim(folder: "Path") -> None:
    files = []
    for path in folder.glob("*.kernel"):
        with suppress(OSError):  # another process may be trimming too
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        total += size
        if total > MOST_BYTES:
            path.unlink(missing_ok=True)


@cache
def _processor() -> str:
    import llvmlite.binding as llvm

    host = (llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    return " ".join((llvm.get_process_triple(), *host))


def _folder() -> "Path":
    from platformdirs import user_cache_path

    return user_cache_path("hyperlife", appauthor=False)


def _path(module: str, constant: Hashable) -> "Path":
    return _folder() / f"{_prefix(module, constant)}{_digest(_processor().encode())}.kernel"


def _prefix(module: str, constant: Hashable) -> str:
    content = getattr(constant, "key", constant), choices()
    return f"{module}-{_digest(_sources(module) + repr(content).encode())}-"


@cache
def _sources(module: str) -> bytes:
    """A digest of all that shapes the code: the kernels, and LLVM's version."""
    # Importing llvmlite, or even importlib.metadata, would take longer than a short run.
    spec = find_spec("llvmlite")
    if spec is None or spec.origin is None:
        raise FileNotFoundError("llvmlite is not installed as files")
    version = os.path.join(os.path.dirname(spec.origin), "_version.py")
    files = [*sorted(source_files(module)), version if os.path.exists(version) else spec.origin]
    return _sha256(b"\0".join([sys.version.encode(), *map(_content, files)]))


@cache
def source_files(module: str) -> set[str]:
    """The module's file, the compiler's, and all of ours that they import, wherever they lie."""
    here = os.path.dirname(__file__)
    waiting = [os.path.join(here, "..", *module.split(".")) + ".py", f"{here}/backend.py"]
    found = set()
    while waiting:
        if (file := os.path.normpath(waiting.pop())) not in found:
            found.add(file)
            waiting += _imported(file)
    return found


def _imported(file: str) -> list[str]:
    paths = []
    for dots, module, names in re.findall(_IMPORT, _content(file).decode()):
        stem = os.path.normpath(os.path.join(file, *[".."] * len(dots), *module.split(".")))
        if os.path.isdir(stem):
            modules = [f"{stem}/{name}.py" for name in re.findall(r"\w+", names)]
            paths += (
                modules if all(map(os.path.isfile, modules)) else [f"{stem}/__init__.py", *modules]
            )
        else:
            paths.append(f"{stem}.py")
    return [path for path in paths if os.path.isfile(path)]


def _content(file: str) -> bytes:
    with open(file, "rb") as stream:
        return stream.read()


def _digest(content: bytes) -> str:
    return _sha256(content).hex()[:24]


def _checksum(path: "Path", code: bytes) -> bytes:
    return _sha256(path.name.encode() + code)


def _sha256(content: bytes) -> bytes:
    import hashlib  # small jobs never get this far

    return hashlib.sha256(content).digest()
