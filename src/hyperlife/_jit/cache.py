"""Compiled kernels on disk. A file is its key's and content's SHA-256, then the content."""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from .._base.errors import HyperlifeError
from .._base.files import replacing
from .._rules import Rule

# Begins the compiler's answer, whatever else its process printed first.
MARK = b"\0hyperlife kernel\0"
_CHECKSUM_BYTES = 32
_IMPORT = r"from (\.+)([\w.]*) import (\([^)]*|.*)"


def holds(module: str, rule: Rule) -> bool:
    """Whether the kernels are here for some processor, which spares asking LLVM for this one."""
    try:
        prefix = _prefix(module, rule)
        return any(name.startswith(prefix) for name in os.listdir(_folder()))
    except OSError:
        return False


def read(module: str, rule: Rule, processor: str) -> bytes | None:
    """The code, unless it is missing or damaged: a truncated object would crash the process."""
    path = _path(module, rule, processor)
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return code if checksum == _checksum(path, code) else None


def write(module: str, rule: Rule, processor: str, code: bytes) -> None:
    """Keep the code if the folder allows it."""
    path = _path(module, rule, processor)
    with suppress(OSError, HyperlifeError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(_checksum(path, code) + code)


def _folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("hyperlife", appauthor=False)


def _path(module: str, rule: Rule, processor: str) -> Path:
    return _folder() / f"{_prefix(module, rule)}{_digest(processor.encode())}.kernel"


def _prefix(module: str, rule: Rule) -> str:
    return f"{module}-{_digest(_sources(module) + str(rule).encode())}-"


@cache
def _sources(module: str) -> bytes:
    """A digest of all that shapes the code: the kernels, and the compiler's versions."""
    files = sorted(source_files(module))
    for library in ("numba", "llvmlite"):
        # Importing Numba, or even importlib.metadata, would take longer than a short run.
        spec = find_spec(library)
        if spec is None or spec.origin is None:
            raise FileNotFoundError(f"{library} is not installed as files")
        version = Path(spec.origin).with_name("_version.py")
        files.append(version if version.exists() else Path(spec.origin))
    return _sha256(b"\0".join([sys.version.encode(), *map(Path.read_bytes, files)]))


def source_files(module: str) -> set[Path]:
    """The module's file, the compiler's, and all of ours that they import, wherever they lie."""
    here = Path(__file__).parent
    waiting = [here.parent.joinpath(*module.split(".")).with_suffix(".py"), here / "compiler.py"]
    found = set()
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported(file)
    return found


def _imported(file: Path) -> list[Path]:
    paths = []
    for dots, module, names in re.findall(_IMPORT, file.read_text(encoding="utf-8")):
        stem = str(file.parents[len(dots) - 1].joinpath(*module.split(".")))
        if os.path.isdir(stem):
            paths += [f"{stem}/{name}.py" for name in ("__init__", *re.findall(r"\w+", names))]
        else:
            paths.append(f"{stem}.py")
    return [Path(path) for path in paths if os.path.isfile(path)]


def _digest(content: bytes) -> str:
    return _sha256(content).hex()[:24]


def _checksum(path: Path, code: bytes) -> bytes:
    return _sha256(path.name.encode() + code)


def _sha256(content: bytes) -> bytes:
    import hashlib  # small jobs never get this far

    return hashlib.sha256(content).digest()
