"""Run-length text as tokens.

A *token* is a tag with an optional count before it. A tag stands for dead cells, live cells or
a *break*, which moves along one axis after x and resets the axes before that one. With states, the
letters `A` to `X` are 1 to 24, and the nth *prefix* before a letter adds 24 n.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._text.lines import MAX_DIGITS, Source

RunNumbers = NDArray[Any]  # whole numbers: machine integers where they fit, else objects

# Characters become codes: 0 to 9 for digits, then these. Axis k's break is LIVE + k.
_DEAD, LIVE, _STRAY = 10, 11, 255
_LETTER, _PREFIX = 32, 64  # plus a letter's state, and plus a prefix's number
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"
_SAFE_DIGITS = 13  # a chunk of such counts cannot add up to 2^60


class StrayCharacterError(Exception):
    """A character outside the alphabet. The format knows best what to say about it."""

    def __init__(self, position: int) -> None:
        self.position = position


@dataclass(frozen=True)
class Alphabet:
    dead: str
    live: str
    breaks: str  # one character an axis, y first
    ignored: str = " \t\n\f"
    counts: bool = True
    prefixes: str = ""  # any turn the letters on. Alone, one is live if there are other `live` tags
    states: bytes = bytes(range(256))  # what each written state is read as

    def codes(self) -> dict[str, int]:
        return {
            **{str(digit): digit for digit in range(10 * self.counts)},
            **dict.fromkeys(self.dead, _DEAD),
            **dict.fromkeys(self.live, LIVE),
            **{tag: code for code, tag in enumerate(self.breaks, LIVE + 1)},
            **{tag: code for code, tag in enumerate(self.prefixes and LETTERS, _LETTER + 1)},
            **{tag: code for code, tag in enumerate(self.prefixes, _PREFIX + 1)},
        }


def tokens_in(
    source: Source, start: int, stop: int, alphabet: Alphabet, chunk_size: int
) -> Iterator[tuple[RunNumbers, RunNumbers, RunNumbers | None]]:
    """The tags, their counts and any states, a chunk at a time."""
    digits = bytes(range(10))
    unfinished = b""
    for at in range(start, stop, chunk_size):
        end = min(at + chunk_size, stop)
        raw = source.text[at:end].encode("ascii", "replace")
        chunk = unfinished + raw.translate(_table(alphabet), alphabet.ignored.encode())
        if _STRAY in chunk:
            known = "".join(alphabet.codes()) + alphabet.ignored
            raise StrayCharacterError(end - len(source.text[at:end].lstrip(known)))
        is_parted = end < stop and chunk[-1:] > bytes([_PREFIX])  # from its letter, perhaps
        whole = chunk[: len(chunk) - is_parted].rstrip(digits)
        unfinished = chunk[len(whole) :]
        plain, states = np.frombuffer(whole, np.uint8), None
        if alphabet.prefixes and plain.max(initial=0) > _LETTER:
            plain, states = _without_letters(plain, alphabet)
            if states is None:
                raise StrayCharacterError(_bad_prefix(source.text, max(start, at - 1), alphabet))
        tokens = _split(plain)
        if tokens is None or len(unfinished) > MAX_DIGITS:
            raise source.error(at, f"a count is past the limit of {MAX_DIGITS:,} digits.")
        if not tokens[1].all():
            zero = re.compile(r"(?<![0-9])0[0\s]*+[^0-9]").search(source.text, at)
            raise source.error(zero.start() if zero else at, "a count cannot be 0.")
        if whole:
            yield *tokens, states
    if unfinished:
        last = start + len(source.text[start:stop].rstrip())
        raise source.error(last, "the pattern is cut off: a count has no cell after it.")


@lru_cache(16)
def _table(alphabet: Alphabet) -> bytes:
    codes = alphabet.codes()
    return bytes(codes.get(chr(byte), _STRAY) for byte in range(256))


def _without_letters(codes: RunNumbers, alphabet: Alphabet) -> tuple[RunNumbers, RunNumbers | None]:
    """The codes with `LIVE` for each state, and each tag's state; None for one that is none."""
    is_letter = (codes > _LETTER) & (codes < _PREFIX)
    states = np.where(is_letter, codes - _LETTER, 1).astype(np.uint16)
    prefixes = np.flatnonzero(codes > _PREFIX)
    if len(prefixes):
        paired = prefixes[np.append(is_letter, False)[prefixes + 1]]
        states[paired + 1] += len(LETTERS) * (codes[paired] - _PREFIX)
        if states.max() > 255 or (len(paired) < len(prefixes) and not alphabet.live):
            return codes, None
        codes, states = np.delete(codes, paired), np.delete(states, paired)
    meant = np.frombuffer(alphabet.states, np.uint8).take(states[codes >= _DEAD])
    return np.where(codes > _LETTER, np.uint8(LIVE), codes), meant


def _bad_prefix(text: str, start: int, alphabet: Alphabet) -> int:
    """Where the first prefix stands that makes a state past 255, or lacks a letter it needs."""
    alone = "" if alphabet.live else rf"|[{alphabet.prefixes}]\s*+(?![A-X])"
    found = re.compile(rf"{alphabet.prefixes[-1]}\s*+[P-X]{alone}").search(text, start)
    return found.start() if found else start


def _split(codes: NDArray[np.uint8]) -> tuple[RunNumbers, RunNumbers] | None:
    """The tokens of codes that end with a tag, or None if a count is too long."""
    is_tag = codes >= _DEAD
    at = np.flatnonzero(is_tag)
    # Most counts have one digit or none. Before the first code comes the last, which is a tag.
    before = codes.take(at - 1)
    counts = np.where(before < _DEAD, before, np.uint8(1)).astype(np.int64)
    ends = 2 + np.flatnonzero(is_tag[2:] > (is_tag[1:-1] | is_tag[:-2]))
    if len(ends):
        longer = at.searchsorted(ends)
        widths = ends - np.where(longer > 0, at[longer - 1], -1) - 1
        if (widest := int(widths.max())) > MAX_DIGITS:
            return None
        if widest > _SAFE_DIGITS:
            text = (codes + ord("0")).tobytes()
            counts = counts.astype(object)
            counts[longer] = [int(text[a:b]) for a, b in zip(ends - widths, ends, strict=True)]
        else:
            for place in range(1, widest):
                digit = codes.take(ends - 1 - place, mode="clip") * (widths > place)
                counts[longer] += digit * np.int64(10**place)
    return codes.take(at), counts
