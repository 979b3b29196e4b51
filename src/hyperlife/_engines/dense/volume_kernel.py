"""Steps a dealt board by one generation, under a rule that counts the whole block.

The block sum is separable: one pass sums along the last axis and x, one along each axis between,
and a last one along y, which also applies the rule. A slab's sums are several bit planes, `pitch`
words apart.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..._compiler.language import U64, Array, Bits, inline, kernel, runtime
from ..._compiler.records import LANES
from ..._stencils.circuits import add3, add_numbers
from ..._stencils.counts import Moore
from ..._stencils.registers import masks_at
from ..._stencils.stencil import Stencil
from .records import Rounds, Slabbing
from .slabs_kernel import WORDS, SlabBoard, rearrange, step_slabs


class _SumSlabs(NamedTuple):
    """The scratch: two slabs of sums, and one of zeros."""

    stencil: Stencil
    words: Array[U64]
    pitch: int

    @property
    def planes(self) -> int:
        """Where the stencil knows the size of the block, a stored sum is of a third of it."""
        assert isinstance(self.stencil.fate, Moore)
        most, planes = self.stencil.fate.sums - 1, self.stencil.sum_planes
        return planes if most == 2**planes - 1 else (most // 3).bit_length()

    def load(self, at: int, lanes: int = WORDS) -> list[Bits]:
        return [self.words.load(at + self.pitch * place, lanes) for place in range(self.planes)]

    def store(self, at: int, number: Sequence[Bits]) -> None:
        for place, plane in enumerate(number[: self.planes]):
            self.words.store(at + self.pitch * place, plane)

    def total(self, terms: Sequence[int], i: int) -> list[Bits]:
        a, b, c = (self.load(at + i) for at in terms)
        return add_numbers(a, b, c, self.stencil.sum_planes)

    def store_row(
        self, at: int, before: Sequence[Bits], own: Sequence[Bits], east: Sequence[Bits]
    ) -> None:
        """The sum along x, given the word before."""
        west = [plane.funnel_left(other, 1) for plane, other in zip(own, before, strict=True)]
        self.store(at, add_numbers(west, own, east, self.planes))


def _across_slabs(
    volume: SlabBoard, slabs: Sequence[int], walls: Sequence[int], i: int
) -> tuple[Bits, Bits]:
    """The sum of one word of three slabs. A slab beyond a wall has a mask of 0."""
    before, own, after = (volume.alive(at + i) for at in slabs)
    return add3(before & walls[0], own, after & walls[1])


def _apply_rule(volume: SlabBoard, at: int, total: list[Bits], inside: int) -> None:
    stencil, state = volume.stencil, volume.state(at)
    masks = masks_at(stencil, volume.masks, volume.turn, state[0])
    volume.write(at, stencil.from_sum(state, total, masks), inside)


@inline
def _sum_along_last_axis_and_x(volume: SlabBoard, sums: _SumSlabs, slab: int) -> None:
    size, last_axis, words = volume.cut.size, volume.cut.dimensions - 1, volume.slab_words
    slabs, slabs_wrap, x_wraps = size[last_axis], volume.wraps >> last_axis, volume.wraps & 1
    last_word, last_bit = volume.row_words - LANES, size[0] - 1 & 63
    three = ((slab - 1) % slabs * words, slab * words, (slab + 1) % slabs * words)
    walls = (-(slabs_wrap | (slab > 0)), -(slabs_wrap | (slab < slabs - 1)))
    for row in range(0, words, volume.row_words):
        for lane in range(0, runtime(LANES), WORDS):
            first, last = row + lane, row + lane + last_word
            own = start = end = _across_slabs(volume, three, walls, first)
            if last_word:
                end = _across_slabs(volume, three, walls, last)
            before: Sequence[Bits] = [(plane >> last_bit & x_wraps) << 63 for plane in end]
            for i in range(first, last, LANES):
                following = _across_slabs(volume, three, walls, i + LANES)
                east = [a.funnel_right(b, 1) for a, b in zip(own, following, strict=True)]
                sums.store_row(i, before, own, east)
                before, own = own, following
            east = [a >> 1 | (b & x_wraps) << last_bit for a, b in zip(own, start, strict=True)]
            sums.store_row(last, before, own, east)


@inline
def _step_slab(volume: SlabBoard, sums: _SumSlabs, slab: int) -> None:
    size, row_words, slab_words = volume.cut.size, volume.row_words, volume.slab_words
    layer_words, zeros = volume.rows * row_words, 2 * sums.planes * sums.pitch
    _sum_along_last_axis_and_x(volume, sums, slab)

    done, spare, stride = 0, sums.planes * sums.pitch, layer_words
    for axis in range(2, volume.cut.dimensions - 1):
        last = (size[axis] - 1) * stride
        for group in range(done, done + slab_words, last + stride):
            low, high = (group + last, group) if volume.wraps >> axis & 1 else (zeros, zeros)
            for at in range(group, group + last + 1, stride):
                terms = (low, at, at + stride if at < group + last else high)
                for i in range(0, stride, WORDS):
                    sums.store(at - done + spare + i, sums.total(terms, i))
                low = at
        done, spare = spare, done
        stride += last

    last, inward = layer_words - row_words, row_words if volume.rows > 1 else 0
    last_word, inside = row_words - LANES, (2 << (size[0] - 1 & 63)) - 1
    for layer in range(done, done + slab_words, layer_words):
        low, high = spare, spare + row_words
        ends = (layer, layer + inward, layer + last - inward, layer + last)
        for i in range(0, row_words, LANES):
            planes = zip(*[sums.load(end + i, LANES) for end in ends], strict=True)
            above, below = zip(*map(volume.ends.borders, planes), strict=True)
            sums.store(low + i, above)
            sums.store(high + i, below)
        for at in range(layer, layer + layer_words, row_words):
            terms = (low, at, at + row_words if at < layer + last else high)
            to = slab * slab_words + at - done
            for i in range(0, last_word, WORDS):
                _apply_rule(volume, to + i, sums.total(terms, i), -1)
            for lane in range(0, runtime(LANES), WORDS):
                i = last_word + lane
                _apply_rule(volume, to + i, sums.total(terms, i), inside)
            low = at


@kernel
def step(stencil: Stencil, rounds: Rounds, cut: Slabbing, scratch: Array[U64]) -> None:
    sums = _SumSlabs(stencil, scratch, cut.pitch)
    step_slabs(stencil, rounds, cut, lambda volume, slab: _step_slab(volume, sums, slab))


ENTRIES = (step, rearrange)
