"""Sizes and field numbers that the soup kernels and their caller agree on.

A cell is one key: its state less 1 in the lowest STATE_BITS, and then a field of bits for each
axis, x lowest, whose top bit stays clear. So keys sort in reading order, and adding a number moves
a cell. Lists of cells are sorted. A list of *pairs* holds a key and then a value for each cell.
"""

from ..._engines.tiles.layout import SIDE, STRIDE

MOST_DIMENSIONS = 8
MARGIN = 3  # cells keep this far from the ends of their fields

# The settings. BITS is a field's width, and ONES has a 1 in every field. ROOM counts the pairs that
# a generation's sums may fill, TRAIL_ROOM those of a trail, and POOL_ROOM the words of the shapes.
DIMENSIONS, BITS, ONES, STATE_BITS, LIMIT, MAX_POPULATION = range(6)
ROOM, TRAIL_ROOM, TILE_ROOM, POOL_ROOM, INDEX_MASK = range(6, 11)
# Random soups have SITES. With none, soups are given as lists, from number FIRST_GIVEN on.
SEED, THRESHOLD, SITES, FIRST_GIVEN = range(11, 15)
# Whether to report steady growth, and whether to find the very generation at which a soup settled.
REPORTS_GROWTH, IS_EXACT = range(15, 17)
# A cell's sum has its own state in the lowest OWN_BITS. Above them, each live cell of its block
# adds 1, moved left by one of the SHIFTS for each axis on which it lies before or after the cell.
OWN_BITS, FATE_MASK, SHIFTS = range(17, 20)
SETTINGS = SHIFTS + 2 * MOST_DIMENSIONS

# The state. AGE is the generation of soup number SOUP, which is planted once SAMPLES is not 0.
SOUP, AGE, POPULATION, SAMPLES, FAILURES, NEXT_TRY, WORK, POOL_USED, COUNTED = range(9)
# The gliders that have escaped from this soup; those of settled soups; the first soup to have one.
ESCAPED, GLIDERS, GLIDER_SAMPLE = range(9, 12)
# The period of the soup's growth, and when to report it again; the last settled soup's pieces.
GAIN_PERIOD, NEXT_REPORT, PIECES = range(12, 15)
STATE_FIELDS = 15

# A piece is a place in the pool, the key that it counts from, the generation of its first frame,
# and the key by which it moves in a period.
PLACE, ORIGIN, BORN, MOVE = range(4)
PIECE = 4

# `headings` has these flags for each 3x3 picture of a glider. Bit 3y + x of a picture is a cell.
FLIES, EAST, SOUTH = 1, 2, 4
GLIDER_CELLS = 5

FILM = (1 + max(STRIDE + 1, 8)) * SIDE  # the words that watching one tile takes
LINKS = 4  # the words that join a cell of a trail to others

HISTORY = 1024  # samples of the population that are kept; as many again count escaped gliders

# A shape in the pool: how often it was met and first in which soup, whether it can live alone, its
# period and its number of pairs. Each pair is a key counted from the first, and a bit a generation.
MET, SAMPLE, LIVES_ALONE, PERIOD, SIZE, PAIRS = range(6)

# Statuses. GROWING leaves the soup under way. The last four are verdicts on the soup before SOUP.
# After GROWING and LONG_PERIOD, the soup's POPULATION cells are listed.
PAUSED, POOL_FULL, GROWING, EXPLODED, UNSETTLED, LONG_PERIOD, TOO_HARD = range(7)

# SplitMix64 (Steele, Lea and Flood, 2014): a step, and the shifts and factors that mix it.
GAMMA = 0x9E3779B97F4A7C15
MIXING = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
DENSITY_BITS = 53


def box_words(dimensions: int) -> int:
    """A cluster's record: its first cell, its period, and for each axis a low, high and move."""
    return 2 + 3 * dimensions
