"""The settler's memory, as its kernel and its host see it.

A cell is one *key*: its state less 1 in the lowest bits, and then a field of bits for each axis, x
lowest, whose top bit stays clear. So keys sort in reading order, and adding a number moves a cell.
Lists of cells are sorted.

A *trail* is every cell that lived while a soup was watched, with a bit for each generation in which
it did. Its *islands* are joined by steps of one cell, and its *clusters* by steps of two.
"""

from typing import Annotated

from ..._compiler.records import U8, U32, Array, Record
from ..._engines.tiles.records import SIDE, STRIDE, Tiling
from ..._stencils.stencil import Stencil

MOST_DIMENSIONS = 8
MARGIN = 3  # cells keep this far from the ends of their fields
HISTORY = 1024  # samples of the population that are kept
FILM = (1 + max(STRIDE + 1, 8)) * SIDE  # the words that watching one tile takes
ISLAND, CLUSTER = range(2)

# `headings` has these flags for each 3x3 picture of a glider. Bit 3y + x of a picture is a cell.
FLIES, EAST, SOUTH = 1, 2, 4
GLIDER_CELLS = 5

# Statuses. GROWING leaves the soup under way, and those after it are verdicts on the last soup.
# After GROWING and LONG_PERIOD, its cells are in `listed`.
PAUSED, POOL_FULL, GROWING, LONG_LIVED, EXPLODED, UNSETTLED, LONG_PERIOD, TOO_HARD = range(8)

# SplitMix64 (Steele, Lea and Flood, 2014): a step, and the shifts and factors that mix it.
GAMMA = 0x9E3779B97F4A7C15
MIXING = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
DENSITY_BITS = 53


class KeyPair(Record):
    key: int
    value: int  # a sum of neighbours, or a bit for each generation


class Lists(Record):
    """The keys' fields, and what steps a list of them."""

    dimensions: int
    bits: int  # of an axis's field
    ones: int  # a 1 in every axis's field
    state_bits: int
    # A cell's sum has its own state in the lowest `own_bits`. Above them, each live cell of its
    # block adds 1, moved left by a shift for each axis on which it lies before or after the cell.
    own_bits: int
    shifts: Annotated[Array[int], 2 * MOST_DIMENSIONS]
    fates: Array[U8]  # the next state, at a cell's sum
    fate_mask: int
    room: int  # in `sums` and `spare`
    sums: Array[KeyPair]
    spare: Array[KeyPair]
    work: int  # done in this call, in about the time that one sum takes

    @property
    def state_mask(self) -> int:
        return (1 << self.state_bits) - 1

    def coordinate(self, key: int, axis: int) -> int:
        return key >> self.state_bits + axis * self.bits & (1 << self.bits) - 1


class TrailLinks(Record):
    """For a cell's island and its cluster: the first cell, and the one that follows it or 0."""

    first: Annotated[Array[U32], 2]
    following: Annotated[Array[U32], 2]


class Repeat(Record):
    """A cluster that was seen to repeat."""

    first: int  # cell of the trail
    period: int
    moves: bool


class Glide(Record):
    """One axis of a box that holds a cluster for ever, and moves so far in its period."""

    low: int
    high: int
    move: int


class Trail(Record):
    room: int
    size: int
    watched: int  # generations
    cells: Array[KeyPair]
    links: Array[TrailLinks]
    gathered: Array[KeyPair]  # the cells of one island or cluster
    repeat_count: int
    repeats: Array[Repeat]
    glides: Array[Glide]  # for each repeat and axis


class PooledShape(Record):
    """One period of an island or a cluster. Its keys count from the first."""

    met: int  # how often, since the host last looked
    sample: int  # the first soup that had it
    start: U32  # of its cells in the pool
    size: U32
    period: U32
    lives_alone: U32


class PlacedShape(Record):
    shape: int
    origin: int  # the key that its cells count from
    born: int  # the generation of its first frame
    move: int  # of its keys in a period


class Pool(Record):
    """Every shape that has been met, so that the host names each only once. Shape 0 is none."""

    room: int  # for cells, and for shapes
    cells: Array[KeyPair]
    cell_count: int
    shapes: Array[PooledShape]
    shape_count: int
    slots: Array[U32]  # a hash table of shapes
    slot_mask: int
    gliders: int  # that escaped from settled soups
    glider_sample: int


class Supply(Record):
    """Where soups come from. With no `site_count` they are given, from number `first` on."""

    sites: Array[int]  # where a random soup may have cells, or the cells of all the given ones
    site_count: int
    seed: int
    threshold: int
    first: int
    starts: Array[int]  # of each given soup, and where the last one ends


class SoupInHand(Record):
    number: int
    age: int
    population: int
    cells: Array[int]  # unless they are on tiles
    escaped: int  # gliders
    samples: int  # 0 until it is sown
    populations: Annotated[Array[int], HISTORY]
    totals: Annotated[Array[int], HISTORY]  # with the gliders that have escaped
    failures: int  # proofs in a row that found no repeat
    next_try: int
    gain_period: int  # of its growth
    next_report: int
    # Once it has settled: what it left, and the least and the most that its lifespan can be.
    pieces: Array[PlacedShape]
    piece_count: int
    least_life: int
    most_life: int


class Settling(Record):
    stencil: Stencil
    limit: int
    max_population: int
    stride: int  # generations between samples
    reports_growth: bool
    long_life: int  # a soup that may have lived so long is reported
    is_exact: bool  # keep every glider, and count nothing
    supply: Supply
    soup: SoupInHand
    lists: Lists
    tiling: Tiling  # looked at only after an even number of visits, so in phase 0
    trail: Trail
    pool: Pool
    listed: Array[int]  # scratch
    headings: Array[U8]
    film: Array[U32]
