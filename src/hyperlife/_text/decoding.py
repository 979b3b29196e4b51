"""From a stream to its bytes, and from bytes to clean text."""

import io
import math
import os
import re
import stat
from typing import BinaryIO

from .._base.errors import BadValueError
from .._base.files import AnyPath, file_error
from .._base.machine import Memory

MAX_BYTES = 2**30
GZIP = b"\x1f\x8b"
_BLOCK = 2**20
# Up to this much is unpacked on trust. Anything longer is measured first, and nothing is kept.
_TRUSTED = 2**26
_LONGEST_BOMB, _BOMB_RATIO = 120 * 10**6, 500
_ZIP, _NPY = b"PK\x03\x04", b"\x93NUMPY"
# In order of preference. The first two need their byte-order mark, and the last takes any bytes.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "latin_1"]


def check_length(length: int, origin: str) -> None:
    if length > MAX_BYTES:
        raise BadValueError(f"{origin} is past the limit of 1 GiB for a file, after gzip.")


def file_bytes(path: AnyPath, origin: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode):
                return all_bytes(stream, origin)
            # Whatever fitted in memory can be saved in our zip format, so it must open again.
            if not stream.peek(64).startswith(_ZIP):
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
            is_text = not start.startswith((_ZIP, _NPY))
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
    from charset_normalizer import from_bytes

    Memory().require(3 * len(data), f"Reading {origin}")
    # A picture is no prose, so the library's score for messy text must decide nothing.
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    text = str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding)))
    if "\0" in text[:4]:
        raise BadValueError(
            f"{origin} is not text, or is UTF-16 that is damaged or lacks its byte-order mark."
        )
    return text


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
