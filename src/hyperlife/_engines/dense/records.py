"""What the dense kernels and their boards agree on."""

from ..._compiler.records import U64, Array, Record, Tickets

SLACK = 16  # words around a plane, so that vector loads near its ends stay in bounds
BANDS = 16  # of a block of the plane kernel
ROWS_AT_ONCE = 2  # of each band
MOST_STRIDE = 64  # generations for which a halo of one word keeps a block right


class Rounds(Record):
    """The work that a call's threads share. Even rounds read the front, and odd ones the back."""

    tickets: Tickets
    last_ticket: int
    tickets_a_round: int
    stride: int  # the generations of a round; the last may have fewer
    generations: int
    masks: Array[U64]
    first_turn: int
    last_turn: int  # generation g follows rule `first_turn + g & last_turn`
    wraps: int  # a bit for each axis


class Blocking(Record):
    """How a board of one or two dimensions is cut into blocks, one for each ticket."""

    width: int
    height: int
    block_words: int
    block_height: int
    halos: int  # a bit for each axis
    has_b0: bool


class Slabbing(Record):
    """How a board of three or more dimensions is cut into runs of slabs, one for each ticket."""

    size: Array[int]
    dimensions: int
    rows: int  # in each lane
    slabs_a_ticket: int
    most_rounds: int  # in a wave
    pitch: int  # the words between two planes of the scratch
