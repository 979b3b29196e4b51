"""From a stream to its bytes, and from bytes to clean text."""

import codecs
import io
import os
import re
import stat
from typing import BinaryIO

from .._base.errors import BadValueError
from .._base.files import AnyPath, file_error
from .._base.memory import Memory
from .detection import binary_format, is_native

MAX_BYTES = 2**30
GZIP = b"\x1f\x8b"
_BLOCK = 2**20
# Up to this much is unpacked on trust. Anything longer is measured first, and nothing is kept.
_TRUSTED = 2**26
_LONGEST_BOMB, _BOMB_RATIO = 120 * 10**6, 500
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def check_length(length: int, origin: str) -> None:
    if length > MAX_BYTES:
        raise BadValueError(f"{origin} is past the limit of 1 GiB for a file, after gzip.")


def file_bytes(path: AnyPath, origin: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode):
                return all_bytes(stream, origin)
            # Whatever fitted in memory can be saved in our format, so it must open again.
            if not is_native(stream.peek(64)):
                check_length(status.st_size, origin)
            Memory().require(status.st_size, f"Reading {origin}")
            return stream.read()
    except OSError as error:
        raise file_error(error, "read", path) from None


def all_bytes(stream: BinaryIO, origin: str) -> bytes:
    """The rest of a stream whose length is not known."""
    kept = io.BytesIO()
    memory = Memory()
    while block := stream.read(_BLOCK):
        check_length(kept.tell() + len(block), origin)
        memory.require(kept.tell() + len(block), f"Reading {origin}")
        kept.write(block)
    return kept.getvalue()


def unpacked(data: bytes, origin: str) -> bytes:
    """The bytes inside gzip, or the same bytes if they are not gzipped."""
    if not data.startswith(GZIP):
        return data
    import gzip
    import zlib

    packed = io.BytesIO(data)
    try:
        with gzip.GzipFile(fileobj=packed) as stream:
            start = stream.read(_TRUSTED)
            is_text = binary_format(start, origin) is None
            length = len(start)
            while block := stream.read(_BLOCK):
                length += len(block)
                check_length(length, origin)
                if is_text and length > max(_LONGEST_BOMB, _BOMB_RATIO * packed.tell()):
                    raise BadValueError(
                        f"{origin} looks like a gzip bomb: it is past the limit of 120 MB for text "
                        f"packed {_BOMB_RATIO} to 1. Unpacked first, a file may have 1 GiB."
                    )
            if length == len(start):
                return start
            del start
            Memory().require(length, f"Reading {origin}")
            stream.seek(0)
            return stream.read(length)
    except (OSError, EOFError, zlib.error):
        raise BadValueError(f"{origin} is a gzip file that is cut short or damaged.") from None


def decoded(data: bytes, origin: str) -> str:
    """The text in UTF-8, UTF-16 or UTF-32, or else in the Western code page of Windows."""
    Memory().require(3 * len(data), f"Reading {origin}")
    encoding = _wide_encoding(data)
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise BadValueError(
                f"{origin} is {encoding[:6].upper()} text that is cut short or damaged."
            ) from None
    return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")


def clean(text: str) -> str:
    """The text with plain spaces and line ends, and no byte-order mark, end mark or fence."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        for odd, plain in (("\ufeff\u200b", ""), ("\xa0\u202f", " "), ("\x85\u2028\u2029", "\n")):
            for character in odd:
                text = text.replace(character, plain)
    if "```" in text[:4096]:  # pasted from Markdown
        text = re.sub(r"(?m)^[ \t]*+```[a-z0-9]*+[ \t]*+$", "", text)
    return text.removesuffix("\x1a")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows in ASCII characters: every other byte is zero.
    even, odd = data[0:64:2], data[1:64:2]
    for low, high, encoding in ((even, odd, "utf-16-le"), (odd, even, "utf-16-be")):
        if high and 0 not in low and 2 * high.count(0) > len(high):
            return encoding
    return None
