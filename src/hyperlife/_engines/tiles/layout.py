"""How tiles lie in memory, for their kernel and their engine.

A tile is two halves, one for each phase. A visit reads one phase and writes the other, up to
STRIDE generations on. In phase 1 a tile covers a square STRIDE cells further right and down than in
phase 0, so a visit needs only three neighbours: east and south of it in phase 0, west and north in
phase 1. Tile 0 is always empty, and stands for every neighbour that does not exist.
"""

SIDE = 24
STRIDE = 4

# The 32-bit fields of a half: SIDE rows, whose bit x is a cell; the three neighbours that a visit
# from this phase reads; whether the tile is queued to write this phase; and one of its x and y.
BESIDE, OVER, DIAGONAL, QUEUED, POSITION = range(SIDE, SIDE + 5)
HALF = 32
TILE = 2 * HALF

# Positions are unsigned and start from the middle of their range.
MIDDLE = 2**31

# The 64-bit fields of the state. LAST_STRIDE is two fields: one for each phase.
COUNT, CAPACITY, PHASE, WAITING, ELAPSED, VISITS, LAST_STRIDE = range(7)
STATE_FIELDS = LAST_STRIDE + 2

SLOTS_A_TILE = 2
# Statuses.
PAUSED, FULL = range(2)
