"""How tiles lie in memory, for their kernel and their engine.

A record is two halves, one for each phase. A visit reads one phase and writes the other, up to
STRIDE generations on. In phase 1 a tile covers a square STRIDE cells further right and down than in
phase 0, so a visit needs only three neighbours: east and south of it in phase 0, west and north in
phase 1.

A tile is one record for each bit of the state, and its number is that of its first record. The
others hold only rows. Tile 0 is always empty, and stands for every neighbour that does not exist.
"""

SIDE = 24
STRIDE = 4

# The 32-bit fields of a half: SIDE rows, whose bit x is a cell; the three neighbours that a visit
# from this phase reads; whether the tile is queued to write this phase; one of its x and y; and,
# while its waking is put off, a bit for each neighbour that has to be woken.
BESIDE, OVER, DIAGONAL, QUEUED, POSITION, TO_WAKE = range(SIDE, SIDE + 6)
HALF = 32
TILE = 2 * HALF

# Positions are unsigned and start from the middle of their range.
MIDDLE = 2**31

# The 64-bit fields of the state. COUNT records are in use, of which the last UNLINKED are not yet
# in the hash table. The table and the queues are laid out for CAPACITY records, or not at all if
# that is 0, and the arrays have ROOM for so many.
COUNT, UNLINKED, CAPACITY, ROOM, PLANES, PHASE, WAITING, ELAPSED, VISITS = range(9)
# Generation g follows rule g & LAST_TURN. The others are two fields each: the length and the first
# rule of the last visits from each phase.
LAST_TURN, LAST_STRIDE, FIRST_TURN = 9, 10, 12
STATE_FIELDS = 14

# For each record of room, the hash table has so many slots and the queues so many places.
SLOTS_A_TILE = 2
PLACES_A_TILE = 2
# Capacity is a power of two, and more than so many times the records that are needed.
LEAST_CAPACITY = 256
HEADROOM = 5

# Statuses.
PAUSED, FULL = range(2)

# Threads take bands of rows. Their figures lie in lines of LINE 64-bit fields, so that no two share
# a cache line: one line that all threads watch, one that they count in, and one for each band.
LINE = 16
ROUND, IS_OVER, YIELD = range(3)
FINISHED, BANDS, PLACES, LAST_GENERATION, LAST_VISIT, PATIENCE = range(LINE, LINE + 6)
FIRST_BAND = 2 * LINE
# A band's fields. It has two queues of PLACES places, one for each phase.
IS_OPEN, TOP_ROW, BOTTOM_ROW, LENGTH, DEFERRED = range(5)
# A visit wakes four tiles at most, and two in another band.
MOST_WOKEN = 6
