"""Backtracking: decide the first unknown variable, false before true, and set all that it forces.

A constraint is one number, its *reading*, to which each of its variables adds as it comes to be
known. A table gives what each reading forces, so the kernel knows no rule.

What remains to be done after a row of cells depends only on the variables that share a constraint
with later ones, the row's *frontier*. The number of solutions past each frontier is remembered.
"""

from .._compiler.language import (
    I32,
    U8,
    Array,
    Record,
    inline,
    kernel,
    select,
    trailing_zeros,
    unsigned_shift,
)

UNKNOWN = 2
# What a reading forces. Bit 2i + v gives column i the value v. Bit OTHERS + v gives it to every
# unknown variable from column 2 on.
OTHERS = 28
CONFLICT = 1 << 30
FINISHED = -1
KEY_WORDS = 7  # the first is for the row and the population
MOST_COUNTED = 1 << 62  # by one call, or in the memo, so that no sum overflows
_NOT_TO_KEEP = -1
_MIXER = 0x1E3779B97F4A7C15


class Use(Record):
    """What a literal adds to a reading."""

    constraint: I32
    amount: I32


class Decision(Record):
    """A literal, and how things stood before it."""

    literal: int
    assigned: int
    population: int
    counted: int  # or _NOT_TO_KEEP, unless this is the first decision in its row
    slot: int


class Search(Record):
    size: int
    constraints: int
    forced: Array[I32]  # by reading
    first_readings: Array[I32]
    members: Array[I32]  # the variables of each constraint, from `first_member`
    first_member: Array[I32]
    uses: Array[Use]  # of each literal, from `first_use`
    first_use: Array[I32]
    weights: Array[I32]  # the cells that each literal adds to the population
    rows: Array[I32]  # by variable
    frontiers: Array[I32]  # the variables of each row's, from `first_frontier`
    first_frontier: Array[I32]

    values: Array[U8]  # with one more that stays unknown
    readings: Array[I32]
    trail: Array[I32]  # the literals that are true, in order
    active: Array[I32]  # constraints that force something
    decisions: Array[Decision]
    keys: Array[int]  # `key_words` for each row
    key_words: int
    memo: Array[int]  # each entry is a key and a count
    memo_shift: int

    max_population: int
    wanted: int
    solutions: Array[U8]
    counted: int
    work: int
    kept: int


@kernel
def explore(search: Search, replayed: int, floor: int, budget: int) -> int:
    """Search the piece whose path is in the first decisions. Gives the length of the next path."""
    values, decisions = search.values, search.decisions
    assigned = applied = population = depth = 0
    work, counted = search.work, search.counted
    for variable in range(2, search.size + 1):
        values[variable] = UNKNOWN
    for constraint in range(search.constraints):
        search.readings[constraint] = search.first_readings[constraint]
        assigned, fails = _follow(search, constraint, assigned)
        if fails:
            return FINISHED
    variable = 0
    while True:
        assigned, applied, population, work, fails = _propagate(
            search, assigned, applied, population, work
        )
        if not fails:
            row = search.rows[variable]
            while values[variable] != UNKNOWN:
                variable += 1
            if variable == search.size:
                if search.wanted:
                    for each in range(variable):
                        search.solutions[counted * variable + each] = values[each]
                counted += 1
            else:
                decision, is_known = decisions[depth], False
                decision.counted = _NOT_TO_KEEP
                if depth >= replayed and search.rows[variable] != row:
                    row = search.rows[variable]
                    if search.first_frontier[row + 1] > search.first_frontier[row]:
                        decision.counted = counted
                        decision.slot = _slot(search, row, population)
                        below = _recalled(search, row, decision.slot)
                        is_known = below == 0 or (below > 0 and search.wanted == 0)
                        counted += select(is_known, below, 0)
                if not is_known:
                    value = select(depth < replayed, decision.literal & 1, 0)
                    decision.literal = 2 * variable + value
                    decision.assigned, decision.population = assigned, population
                    values[variable], search.trail[assigned] = value, decision.literal
                    assigned += 1
                    depth += 1
                    continue
        replayed = 0
        while depth > floor and decisions[depth - 1].literal & 1:
            depth -= 1
            if decisions[depth].counted != _NOT_TO_KEEP and counted < MOST_COUNTED:
                _remember(search, decisions[depth], counted)
        search.counted, search.work = counted, work
        if depth <= floor:
            return FINISHED
        decision = decisions[depth - 1]
        decision.literal += 1
        if work >= budget or counted >= (search.wanted or MOST_COUNTED):
            return depth
        _undo(search, decision.assigned, applied, assigned)
        applied, population, variable = (
            decision.assigned,
            decision.population,
            decision.literal >> 1,
        )
        values[variable], search.trail[applied] = 1, decision.literal
        assigned = applied + 1


@inline
def _propagate(
    search: Search, assigned: int, applied: int, population: int, work: int
) -> tuple[int, int, int, int, int]:
    """Add the trail's literals to the readings, until none are left or there is a conflict.

    All that wait are added before any constraint is followed, so that few are followed twice.
    """
    uses, readings, forced, active = search.uses, search.readings, search.forced, search.active
    fails = 0
    while applied < assigned and not fails:
        count = 0
        while applied < assigned and not fails:
            literal = search.trail[applied]
            applied += 1
            population += search.weights[literal]
            first, stop = search.first_use[literal], search.first_use[literal + 1]
            work += stop - first
            for use in range(first, stop):
                constraint = uses[use].constraint
                reading = readings[constraint] + uses[use].amount
                readings[constraint] = reading
                effect = forced[reading]
                fails |= effect
                active[count] = constraint
                count += effect != 0
            fails = fails & CONFLICT | (population > search.max_population)
        if not fails:
            for index in range(count):
                assigned, clashes = _follow(search, active[index], assigned)
                fails |= clashes
    return assigned, applied, population, work, fails


@inline
def _follow(search: Search, constraint: int, assigned: int) -> tuple[int, int]:
    """Put what a constraint forces on the trail. Also says whether that clashes."""
    values, trail, members = search.values, search.trail, search.members
    effect, first = search.forced[search.readings[constraint]], search.first_member[constraint]
    fails, columns = effect & CONFLICT, effect & (1 << OTHERS) - 1
    while columns:
        bit = trailing_zeros(columns)
        columns &= columns - 1
        variable, value = members[first + (bit >> 1)], bit & 1
        was = values[variable]
        fails |= was == value ^ 1
        values[variable], trail[assigned] = select(was == UNKNOWN, value, was), 2 * variable + value
        assigned += was >> 1
    if effect >> OTHERS & 3:
        value = effect >> OTHERS + 1 & 1
        for member in range(first + 2, search.first_member[constraint + 1]):
            variable = members[member]
            was = values[variable]
            values[variable] = select(was == UNKNOWN, value, was)
            trail[assigned] = 2 * variable + value
            assigned += was >> 1
    return assigned, fails


@inline
def _undo(search: Search, kept: int, applied: int, assigned: int) -> None:
    uses, readings, trail, values = search.uses, search.readings, search.trail, search.values
    for index in range(kept, assigned):
        values[trail[index] >> 1] = UNKNOWN
    for index in range(kept, applied):
        literal = trail[index]
        for use in range(search.first_use[literal], search.first_use[literal + 1]):
            readings[uses[use].constraint] -= uses[use].amount


@inline
def _slot(search: Search, row: int, population: int) -> int:
    """Write down the row's key, and say where in the memo it belongs."""
    key = search.keys[row * search.key_words :]
    first, stop = search.first_frontier[row], search.first_frontier[row + 1]
    key[0] = row + 1 | search.max_population - population << 32
    mixed = key[0] * _MIXER
    for word in range(1, search.key_words):
        bits = 0
        for index in range(first, min(first + 64, stop)):
            bits = 2 * bits + search.values[search.frontiers[index]]
        key[word] = bits
        mixed = (mixed ^ unsigned_shift(mixed, 32) ^ bits) * _MIXER
        first += 64
    return unsigned_shift(mixed, search.memo_shift) * (search.key_words + 1)


@inline
def _recalled(search: Search, row: int, slot: int) -> int:
    """The count under the row's key, or -1."""
    difference = 0
    for word in range(search.key_words):
        difference |= search.memo[slot + word] ^ search.keys[row * search.key_words + word]
    return select(difference == 0, search.memo[slot + search.key_words], -1)


@inline
def _remember(search: Search, decision: Decision, counted: int) -> None:
    key = search.keys[search.rows[decision.literal >> 1] * search.key_words :]
    for word in range(search.key_words):
        search.memo[decision.slot + word] = key[word]
    search.memo[decision.slot + search.key_words] = counted - decision.counted
    search.kept += 1


ENTRIES = (explore,)
