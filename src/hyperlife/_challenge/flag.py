"""Finding the flag. No message here may quote it."""

import codecs
import os

from .._base.errors import BadValueError
from .._base.files import AnyPath, file_error
from .._base.text import printable

MAX_FLAG_BYTES = 4096


def find_flag(flag: str | None, path: AnyPath | None) -> str | None:
    """The flag that was given, or the file's, or the FLAG variable's."""
    if flag is not None and path is not None:
        raise BadValueError("Give a flag or a flag file, not both.")
    if flag is not None:
        return _checked(flag, "The flag")
    if path is not None:
        return _read(path)
    if variable := os.environ.get("FLAG", "").strip():
        return _checked(variable, "The flag in FLAG")
    return None


def made_up_flag() -> str:
    return f"flag{{{os.urandom(16).hex()}}}"


def _read(path: AnyPath) -> str:
    what = f"The flag in {printable(os.fspath(path))}"
    try:
        with open(path, "rb") as stream:
            data = stream.read(4 * MAX_FLAG_BYTES)
    except OSError as error:
        raise file_error(error, "read", path) from None
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return _checked(data.decode("utf-16" if is_wide else "utf-8-sig"), what)
    except UnicodeDecodeError:
        raise BadValueError(f"{what} is not UTF-8 text.") from None


def _checked(flag: object, what: str) -> str:
    if not isinstance(flag, str):
        raise BadValueError(f"{what} must be text.")
    if len(flag.encode(errors="replace")) > MAX_FLAG_BYTES:
        raise BadValueError(f"{what} is past the limit of {MAX_FLAG_BYTES:,} bytes.")
    flag = flag.strip()
    if not flag:
        raise BadValueError(f"{what} is empty.")
    if not flag.isprintable():
        raise BadValueError(f"{what} must be one line of printable text.")
    return flag
