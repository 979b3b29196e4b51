"""Run-length text to cells and back, in any dimension: the body of every kind of RLE.

A *token* is a tag with an optional count before it. A tag stands for dead cells, live cells or
a *break*, which moves along one axis after x and resets the axes before that one. With states, the
letters `A` to `X` are 1 to 24, and the nth *prefix* before a letter adds 24 n.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import brief, quoted
from ..._cells import (
    MAX_LISTED,
    Bitmap,
    CellList,
    Cells,
    Coordinates,
    States,
    from_listed,
    from_planes,
)
from ..._cells.base import extent_of, narrowed, translated, words_shape
from ..._space import Box, Cell, corner, hull, lengths, opposite
from ..._text.lines import MAX_DIGITS, Source
from ..spelling import batches, joined, spelled_numbers

RunNumbers = NDArray[Any]  # whole numbers: machine integers where they fit, else objects

# Characters become codes: 0 to 9 for digits, then these. Axis k's break is _LIVE + k.
_DEAD, _LIVE, _STRAY = 10, 11, 255
_LETTER, _PREFIX = 32, 64  # plus a letter's state, and plus a prefix's number
BREAKS = ("$", "/", "%W", "%U", "%V")
PREFIXES = "pqrstuvwxy"
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"
_SAFE_DIGITS = 13  # a chunk of such counts cannot add up to 2^60

# Small enough that every array of a chunk stays in the cache.
_CHUNK = 2**16
# Long files may pass the limit on listed cells, because their length bounds the work.
_CELLS_A_CHARACTER = 8
_LONGEST_LINE = 70


class Alphabet(NamedTuple):
    dead: str
    live: str
    breaks: str  # one character an axis, y first
    stray: str  # what is said of any other character
    spare_breaks: str = ""  # those of further axes
    ignored: str = " \t\n\f"
    counts: bool = True
    prefixes: str = ""  # any turn the letters on. Alone, one is live if there are other `live` tags
    states: bytes = bytes(range(256))  # what each written state is read as

    def codes(self) -> dict[str, int]:
        return {
            **{str(digit): digit for digit in range(10 * self.counts)},
            **dict.fromkeys(self.dead, _DEAD),
            **dict.fromkeys(self.live, _LIVE),
            **{tag: code for code, tag in enumerate(self.breaks, _LIVE + 1)},
            **{tag: code for code, tag in enumerate(self.prefixes and _LETTERS, _LETTER + 1)},
            **{tag: code for code, tag in enumerate(self.prefixes, _PREFIX + 1)},
        }


def _tokens_in(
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
            raise _stray(source, end - len(source.text[at:end].lstrip(known)), alphabet)
        is_parted = end < stop and chunk[-1:] > bytes([_PREFIX])  # from its letter, perhaps
        whole = chunk[: len(chunk) - is_parted].rstrip(digits)
        unfinished = chunk[len(whole) :]
        plain, states = np.frombuffer(whole, np.uint8), None
        if alphabet.prefixes and plain.max(initial=0) > _LETTER:
            plain, states = _without_letters(plain, alphabet)
            if states is None:
                raise _bad_prefix(source, max(start, at - 1), alphabet)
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
        states[paired + 1] += len(_LETTERS) * (codes[paired] - _PREFIX)
        if states.max() > 255 or (len(paired) < len(prefixes) and not alphabet.live):
            return codes, None
        codes, states = np.delete(codes, paired), np.delete(states, paired)
    meant = np.frombuffer(alphabet.states, np.uint8).take(states[codes >= _DEAD])
    return np.where(codes > _LETTER, np.uint8(_LIVE), codes), meant


def _stray(source: Source, at: int, alphabet: Alphabet) -> BadValueError:
    mark, fault = source.text[at], alphabet.stray
    if mark in alphabet.spare_breaks:
        fault = "moves along an axis that the header does not give a size."
    return source.error(at, f"{quoted(mark)} {fault}")


def _bad_prefix(source: Source, start: int, alphabet: Alphabet) -> BadValueError:
    """For the first prefix that makes a state past 255, or lacks a letter that it needs."""
    last = alphabet.prefixes[-1]
    alone = "" if alphabet.live else rf"|[{alphabet.prefixes}]\s*+(?![A-X])"
    found = re.compile(rf"{last}\s*+[P-X]{alone}").search(source.text, start)
    if found and alphabet.live:
        fault = f"{quoted(found[0])} is past the last state, which is '{last}O' or 255."
        return source.error(found.start(), fault)
    return _stray(source, found.start() if found else start, alphabet)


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


class _Runs(NamedTuple):
    """Live runs in reading order. Each of `rows` owns the next `shares` of them, at least one."""

    rows: RunNumbers  # [row, axis], from y on
    shares: RunNumbers
    stops: RunNumbers  # the x after each run
    sizes: RunNumbers
    states: RunNumbers | None  # None if all are 1


def parse(source: Source, start: int, stop: int, alphabet: Alphabet) -> tuple[Cells, Cell]:
    """The cells that a stretch of text spells, counted from its corner, and where it ended."""
    dimensions = 1 + len(alphabet.breaks)
    cursor: Cell = (0,) * dimensions
    found: list[_Runs] = []
    bounds: Box | None = None
    population = held = 0
    limit = max(MAX_LISTED, _CELLS_A_CHARACTER * (stop - start))
    memory = Memory()
    for tags, counts, states in _tokens_in(source, start, stop, alphabet, _CHUNK):
        if (farthest := max(cursor)) >= 2**59:
            counts = counts.astype(object)
        runs, cursor = _locate(tags, counts, states, cursor)
        if runs is None:
            continue
        population += int(runs.sizes.sum())
        if population > limit:
            raise BadValueError(
                f"{source.origin} has runs of {brief(population)} cells or more, "
                "past the limit of 10^8."
            )
        box = _bounds(runs)
        bounds = hull(bounds or box, box)
        found.append(runs._replace(stops=_small(runs.stops), sizes=_small(runs.sizes)))
        held += runs.rows.nbytes + len(runs.sizes) * (8 + max(farthest, *cursor).bit_length() // 4)
        memory.require(held, f"Reading {source.origin}")
    if bounds is None:
        return CellList.empty(dimensions), cursor
    as_bits = 8 * math.prod(words_shape(lengths(bounds)))
    farthest = max(axis.stop for axis in bounds)
    as_list = population * dimensions * (8 if farthest < 2**60 else 40 + farthest.bit_length() // 7)
    top = max(1 if runs.states is None else int(runs.states.max()) for runs in found)
    copies = 1 + top.bit_length() * (top > 1)
    memory.require(held + copies * min(as_bits, 3 * as_list), f"Reading {source.origin}")
    occupied = _bitmap(found, bounds) if as_bits <= as_list else _listed(found)
    return occupied if top == 1 else _with_states(occupied, found, top), cursor


def _locate(
    tags: RunNumbers, counts: RunNumbers, states: RunNumbers | None, cursor: Cell
) -> tuple[_Runs | None, Cell]:
    """The live runs among tokens that start at `cursor`, and the cursor after them."""
    breaks = np.flatnonzero(tags > _LIVE)
    live = np.flatnonzero(tags == _LIVE)
    axes, moves = tags[breaks] - _LIVE, counts[breaks]
    rows = np.empty((1 + len(breaks), len(cursor) - 1), counts.dtype)
    rows[0] = cursor[1:]
    for axis in range(1, len(cursor)):
        total = cursor[axis] + np.cumsum(moves * (axes == axis))
        rows[1:, axis - 1] = total - np.maximum.accumulate(total * (axes > axis))
    # The counts of breaks add to `travelled` too, but each row's own start takes them off again.
    travelled = np.cumsum(counts)
    row_starts = np.concatenate([np.array([-cursor[0]], counts.dtype), travelled[breaks]])
    cursor = (int(travelled[-1] - row_starts[-1]), *rows[-1].tolist())
    if not len(live):
        return None, cursor
    shares = np.diff(live.searchsorted(breaks), prepend=0, append=len(live))
    stops = travelled.take(live) - np.repeat(row_starts, shares)
    used = shares > 0
    states = None if states is None else states.take(live)
    return _Runs(rows[used], shares[used], stops, counts.take(live), states), cursor


def _bounds(runs: _Runs) -> Box:
    last = np.cumsum(runs.shares) - 1
    first = last - (runs.shares - 1)
    x = range(int((runs.stops[first] - runs.sizes[first]).min()), int(runs.stops[last].max()))
    return (x, *extent_of(runs.rows))


def _small(numbers: RunNumbers) -> RunNumbers:
    """The same positive numbers in the smallest type that adds safely to int64."""
    return numbers.astype(np.min_scalar_type(-1 - int(numbers.max())))


def _with_states(occupied: Cells, found: list[_Runs], top: int) -> Cells:
    each = [np.ones(len(r.sizes), np.uint8) if r.states is None else r.states for r in found]
    if isinstance(occupied, CellList):
        sizes = np.concatenate([runs.sizes for runs in found]).astype(np.int64)
        return from_listed(occupied.coordinates(), np.repeat(np.concatenate(each), sizes))
    assert occupied.bounds is not None
    planes = []
    for bit in range(top.bit_length()):
        # A run that lacks the bit shrinks to nothing.
        pairs = zip(found, each, strict=True)
        kept = [
            runs._replace(sizes=runs.sizes * (states >> bit & 1 != 0)) for runs, states in pairs
        ]
        planes.append(_bitmap(kept, occupied.bounds))
    return from_planes(planes, occupied)


def _bitmap(found: list[_Runs], bounds: Box) -> Bitmap:
    """A run's bits are 2^stop - 2^start, with the borrow passed through the words between."""
    shape = words_shape(lengths(bounds))
    words = np.zeros(math.prod(shape) + 1, np.int64)
    wide = max(axis.stop for axis in bounds) >= 2**60
    left, *others = corner(bounds)
    for runs in found:
        rows = runs.rows.astype(object if wide else np.int64) - np.array(others, object)
        firsts = 64 * shape[-1] * np.ravel_multi_index(rows.astype(np.int64).T[::-1], shape[:-1])
        stops = (runs.stops.astype(object if wide else np.int64) - left).astype(
            np.int64, copy=False
        )
        stops += np.repeat(firsts, runs.shares)
        starts = stops - runs.sizes
        first, last = starts >> 6, stops >> 6
        np.add.at(words, last, 1 << (stops & 63))
        np.subtract.at(words, first, 1 << (starts & 63))
        long = np.flatnonzero(first != last)
        words[_spans(first[long] + 1, last[long] - first[long])] -= 1
    return Bitmap(words[:-1].view(np.uint64).reshape(shape), corner(bounds))


def _spans(starts: RunNumbers, sizes: RunNumbers) -> RunNumbers:
    """`range(start, start + size)` for each pair, end to end."""
    ends = np.cumsum(sizes)
    numbers: RunNumbers = np.repeat(starts - (ends - sizes), sizes) + np.arange(sizes.sum())
    return numbers


def _listed(found: list[_Runs]) -> CellList:
    """A cell's x is its index, plus an amount that is the same throughout its run."""
    sizes = np.concatenate([runs.sizes for runs in found]).astype(np.int64)
    x = np.concatenate([runs.stops for runs in found]) - np.cumsum(sizes)
    others = np.concatenate([np.repeat(runs.rows, runs.shares, axis=0) for runs in found])
    cells = np.repeat(narrowed(np.column_stack([x, others])), sizes, axis=0)
    for start in range(0, len(cells), _CHUNK):
        part = cells[start : start + _CHUNK, 0]
        part += np.arange(start, start + len(part))
    return CellList(narrowed(cells))


def write_runs(cells: Cells, stream: BinaryIO, has_states: bool = False) -> None:
    """The cells, counted from the corner of their bounds, and the closing mark."""
    tags = ["b", "o"]
    if has_states:
        tags = [".", *(prefix + letter for prefix in ("", *PREFIXES) for letter in _LETTERS)]
    to_origin = opposite(corner(cells.bounds or ()))
    previous = np.array([[-1] + [0] * (cells.dimensions - 1)])
    for index, (batch, states) in enumerate(batches(cells)):
        rows = np.concatenate([previous, translated(batch, to_origin)])
        stream.write(b"\n" * (index > 0) + _spell(rows, states, tags))
        previous = rows[-1:]
    stream.write(b"!\n")


def _spell(rows: Coordinates, states: States, state_tags: list[str]) -> bytes:
    """The tokens that lead from the first cell, which is written already, through the others."""
    dimensions = rows.shape[1]
    steps = np.diff(rows, axis=0)
    opens = (steps[:, 0] != 1) | (steps[:, 1:] != 0).any(axis=1)
    opens[0] = True
    opens[1:] |= states[1:] != states[:-1]
    at = np.flatnonzero(opens)
    # A run's tokens: a break for each axis from the last to y, dead cells, then live ones.
    counts = np.empty((len(at), dimensions + 1), rows.dtype)
    counts[:, -1] = np.diff(at, append=len(steps))
    steps[:, 0] -= 1
    reset = np.zeros(len(at), np.bool_)
    for column, axis in enumerate(reversed(range(dimensions))):
        counts[:, column] = np.where(reset, rows[at + 1, axis], steps[at, axis])
        reset |= counts[:, column] != 0

    used = np.flatnonzero(counts)
    numbers = counts.reshape(-1)[used]
    digits = spelled_numbers(numbers)
    digits[numbers == 1] = 0
    tags = np.array([*BREAKS[: dimensions - 1][::-1], *state_tags], "S2")
    run_tags = np.tile(tags[: dimensions + 1], (len(at), 1))
    run_tags[:, -1] = tags[dimensions - 1 :][states[at]]
    columns = [*digits.T, *run_tags.reshape(-1)[used].view(np.uint8).reshape(-1, 2).T]
    tokens = np.stack([np.zeros(len(used), np.uint8), *columns], axis=1)
    # A token starts a line when it passes a multiple of the width, so that none is split.
    widths = np.count_nonzero(columns, axis=0)
    lines = (np.cumsum(widths) - widths) // max(1, _LONGEST_LINE - int(widths.max()))
    tokens[1:, 0] = ord("\n") * (np.diff(lines) > 0)
    return joined(tokens)
