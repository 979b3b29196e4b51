"""Cells kept as one bit each: in an array over any box, or if few and flat in one integer."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.lazy import cached_property
from .._base.machine import Memory
from .._space import Box, Cell, box_at, corner, lengths, overlap, volume
from .base import Cells, Coordinates, Grid, Words, index_of, slices, translated, words_shape

SIDE = 128  # of `WordCells`: the bits of a row, and the most rows
ROW_BYTES = SIDE // 8
_ROW = (1 << SIDE) - 1
_WORDS_A_SLICE = 2**20


class Bitmap(Cells):
    """Packed words whose first bit is the cell at `origin`. Nothing may change them later."""

    def __init__(self, words: Words, origin: Cell) -> None:
        self.dimensions = words.ndim
        self.words = words
        self.box = box_at(origin, (64 * words.shape[-1], *words.shape[-2::-1]))

    @classmethod
    def of(cls, array: NDArray[Any], origin: Cell | None = None) -> "Bitmap":
        """The non-zero entries of an array indexed [..., z, y, x]."""
        words = np.zeros(words_shape(array.shape[::-1]), np.uint64)
        whole = tuple(map(range, array.shape[::-1]))
        for part in slices(whole):
            where = index_of(part, whole)
            bits = np.packbits(array[where] != 0, axis=-1, bitorder="little")
            words[where[:-1]].view(np.uint8)[..., : bits.shape[-1]] = bits
        return cls(words, origin or (0,) * array.ndim)

    @classmethod
    def complement(cls, cells: Cells, board: Box) -> "Bitmap":
        """The places of a board that hold none of the cells."""
        shape = words_shape(lengths(board))
        Memory().require(8 * math.prod(shape), "The board")
        words = np.zeros(shape, np.uint64)
        cells.packed(board, words)
        np.invert(words, out=words)
        words[..., -1] &= np.uint64(2 ** ((len(board[0]) - 1) % 64 + 1) - 1)
        return cls(words, corner(board))

    @classmethod
    def random(cls, size: tuple[int, ...], density: float, seed: int | None) -> "Bitmap":
        """A soup. PCG64's raw output is the one stream that NumPy promises never to change."""
        shape = words_shape(size)
        Memory().require(8 * math.prod(shape), "A soup of that size")
        words = np.zeros(shape, np.uint64)
        source = np.random.PCG64(seed)
        chance = round(density * 2**32)
        # From the lowest bit of the chance up, OR takes p to (1 + p) / 2 and AND takes it to p / 2.
        bits = f"{chance % 2**32:032b}".rstrip("0")[::-1]
        for part in _flat_slices(words):
            for bit in bits:
                combine = np.bitwise_or if bit == "1" else np.bitwise_and
                combine(part, source.random_raw(len(part)), out=part)
        if chance == 2**32:
            np.invert(words, out=words)
        words[..., -1] &= np.uint64(2**64 - 1 >> -size[0] % 64)
        return cls(words, (0,) * len(size))

    def packed(self, box: Box, words: Words) -> None:
        shared = overlap(box, self.box)
        if not volume(shared):
            return
        first, skip = divmod(box[0].start - self.box[0].start, 64)
        for part in slices((box[0], *shared[1:]), 64 * _WORDS_A_SLICE):
            source = self.words[index_of(part, self.box)[:-1]]
            target = words[index_of(part, box)[:-1]][..., : (len(box[0]) + 63) // 64]
            _merge_words(source, first, target, np.right_shift, skip)
            if skip:
                _merge_words(source, first + 1, target, np.left_shift, 64 - skip)
            target[..., -1] &= np.uint64(2**64 - 1 >> -len(box[0]) % 64)

    def _matches(self, other: Cells) -> bool | None:
        box = self.bounds
        assert box is not None
        shape = words_shape(lengths(box))
        if math.prod(shape) > self.population * self.dimensions:
            return None
        ours, theirs = np.zeros((2, *shape), np.uint64)
        self.packed(box, ours)
        other.packed(box, theirs)
        return np.array_equal(ours, theirs)

    def _count(self) -> int:
        return sum(int(np.bitwise_count(part).sum()) for part in _flat_slices(self.words))

    def _measure(self) -> Box:
        found = []
        rest = self.words
        while rest.ndim > 1:
            used = np.flatnonzero(np.bitwise_or.reduce(rest.reshape(len(rest), -1), axis=1))
            found.append((int(used[0]), int(used[-1]) + 1))
            rest = np.bitwise_or.reduce(rest, axis=0)
        row = int.from_bytes(rest.tobytes(), "little")
        found.append(((row & -row).bit_length() - 1, row.bit_length()))
        return tuple(
            range(start + low, start + high)
            for start, (low, high) in zip(corner(self.box), found[::-1], strict=True)
        )

    def _list(self) -> Coordinates:
        rows = np.empty((self.population, self.dimensions), np.int64)
        filled = first_word = 0
        for part in _flat_slices(self.words, _WORDS_A_SLICE // 16):
            (used,) = part.nonzero()
            bits = np.unpackbits(part[used].view(np.uint8), bitorder="little").view(np.bool_)
            (live,) = bits.nonzero()
            keys = (first_word + used[live >> 6]) * 64 + (live & 63)
            for axis, length in enumerate(lengths(self.box[:-1])):
                keys, rows[filled : filled + len(live), axis] = np.divmod(keys, length)
            rows[filled : filled + len(live), -1] = keys
            filled += len(live)
            first_word += len(part)
        return translated(rows, corner(self.box))

    def _paint(self, grid: Grid, box: Box) -> None:
        target = grid.reshape(lengths(box)[::-1])
        for part in slices(overlap(box, self.box)):
            *rows, x = index_of(part, self.box)
            words = np.ascontiguousarray(self.words[*rows, x.start // 64 : (x.stop + 63) // 64])
            bits = np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little")
            skip = x.start % 64
            target[index_of(part, box)] = bits[..., skip : skip + len(part[0])].view(np.bool_)


def _flat_slices(words: Words, length: int = _WORDS_A_SLICE) -> Iterator[Words]:
    flat = words.reshape(-1)
    return (flat[start : start + length] for start in range(0, len(flat), length))


def _merge_words(source: Words, first: int, target: Words, shift: np.ufunc, bits: int) -> None:
    """OR word `first + j` of each source row, shifted, into word j of the target's row."""
    start, stop = max(0, -first), min(target.shape[-1], source.shape[-1] - first)
    if start < stop:
        words = source[..., first + start : first + stop]
        target[..., start:stop] |= shift(words, np.uint64(bits)) if bits else words


class WordCells(Cells):
    """A small 2-D pattern, which is moved, combined and compared in an operation or two.

    Bit `SIDE * j + i` is the cell `(x + i, y + j)`. The corner and the size are those of the
    bounds, or all 0, so equal sets have equal fields.
    """

    dimensions = 2

    def __init__(self, bits: int, x: int, y: int, width: int) -> None:
        self.bits, self.x, self.y, self.width = bits, x, y, width
        self.height = (bits.bit_length() + SIDE - 1) // SIDE

    @classmethod
    def trimmed(cls, bits: int, x: int, y: int) -> "WordCells":
        """From bits that may start with empty rows and columns."""
        if not bits:
            return cls(0, 0, 0, 0)
        top = ((bits & -bits).bit_length() - 1) // SIDE
        columns = bits = bits >> top * SIDE
        folded, length = SIDE, bits.bit_length()
        while folded < length:
            columns |= columns >> folded
            folded *= 2
        columns &= _ROW
        left = (columns & -columns).bit_length() - 1
        return cls(bits >> left, x + left, y + top, columns.bit_length() - left)

    @classmethod
    def of(cls, cells: Cells) -> "WordCells | None":
        """The same cells, if they are flat, have two states and fit a square of SIDE."""
        if type(cells) is WordCells:
            return cells
        if cells.dimensions != 2 or not cells.bounds:
            return None
        (width, height), (x, y) = lengths(cells.bounds), corner(cells.bounds)
        if max(width, height) > SIDE or cells.top_state > 1:
            return None
        rows = np.packbits(cells.window(box_at((x, y), (SIDE, height))), bitorder="little")
        return cls(int.from_bytes(rows.tobytes(), "little"), x, y, width)

    def moved(self, dx: int, dy: int) -> "WordCells":
        return WordCells(self.bits, self.x + dx, self.y + dy, self.width) if self.bits else self

    def combined(self, other: Cells, operation: Callable[[int, int], int]) -> "WordCells | None":
        """The cells for which a bitwise operation holds, if two integers fit one square."""
        if type(other) is not WordCells:
            return None
        x, y = min(self.x, other.x), min(self.y, other.y)
        width = max(self.x + self.width, other.x + other.width) - x
        if width > SIDE or max(self.y + self.height, other.y + other.height) - y > SIDE:
            return None
        ours = self.bits << (self.y - y) * SIDE + self.x - x
        theirs = other.bits << (other.y - y) * SIDE + other.x - x
        bits = operation(ours, theirs)
        if ours and theirs and bits == ours | theirs:
            return WordCells(bits, x, y, width)
        return WordCells.trimmed(bits, x, y)

    def same_as(self, other: Cells) -> bool:
        if type(other) is not WordCells:
            return super().same_as(other)
        return self.bits == other.bits and self.x == other.x and self.y == other.y

    def contains(self, cell: Cell) -> bool:
        i, j = cell[0] - self.x, cell[1] - self.y
        return 0 <= i < SIDE and 0 <= j < SIDE and bool(self.bits >> SIDE * j + i & 1)

    @cached_property
    def _bitmap(self) -> Bitmap:
        words = np.frombuffer(self.bits.to_bytes(self.height * ROW_BYTES, "little"), "<u8")
        return Bitmap(words.reshape(self.height, -1), (self.x, self.y))

    def _count(self) -> int:
        return self.bits.bit_count()

    def _measure(self) -> Box:
        return range(self.x, self.x + self.width), range(self.y, self.y + self.height)

    def _list(self) -> Coordinates:
        data = np.frombuffer(self.bits.to_bytes(self.height * ROW_BYTES, "little"), np.uint8)
        (places,) = np.unpackbits(data, bitorder="little").view(np.bool_).nonzero()
        rows = np.empty((len(places), 2), np.int64)
        np.divmod(places, SIDE, out=(rows[:, 1], rows[:, 0]))
        return translated(rows, (self.x, self.y))

    def _paint(self, grid: Grid, box: Box) -> None:
        self._bitmap._paint(grid, box)
