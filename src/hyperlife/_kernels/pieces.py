"""Traced pieces that several kernels share."""

from .._rule import Rule
from .circuits import add3, next_from_rows
from .language import Int64s, Uint64s, inline, traced
from .vectors import Bits, Pointer, register_bits

Boards = tuple[Uint64s, Uint64s]


@traced
def take_ticket(tickets: Pointer) -> Bits:
    """The next piece of work, which no other thread will get."""
    return tickets.fetch_add(0, 1)


@traced
def finish_ticket(tickets: Pointer) -> None:
    tickets.fetch_add(1, 1)


@traced
def finished_tickets(tickets: Pointer) -> Bits:
    return tickets.load_shared(1)


@inline
def begin_round(tickets: Int64s, first_ticket: int, number: int, boards: Boards) -> Boards:
    """Wait for the earlier rounds, and give this one's source and target.

    Waking a sleeping thread can take as long as a round, so this spins. It waits only for tickets
    that a running thread already holds.
    """
    while finished_tickets(tickets) < first_ticket:
        pass
    return (boards[1], boards[0]) if number & 1 else boards


def step_square(rule: Rule, rows: list[Bits]) -> list[Bits]:
    """One generation of a square whose row `len(rows) * lane + k` is that lane of `rows[k]`.

    Dealt out like this, nearly every row's neighbours are in the same lane of another vector.
    The outermost cells come out wrong.
    """
    lanes = rows[0].lanes
    sums = [add3(row << 1, row >> 1, row) for row in rows]
    above = [plane.shuffle([lanes - 1, *range(lanes - 1)]) for plane in sums[-1]]
    below = [plane.shuffle([*range(1, lanes), 0]) for plane in sums[0]]
    padded = [above, *sums, below]
    return [next_from_rows(rule, row, *padded[k : k + 3]) for k, row in enumerate(rows)]


def deal(rows: Bits) -> list[Bits]:
    """A long vector of rows, as the registers that `step_square` takes."""
    hands = rows.lanes * rows.width // register_bits()
    return [rows.shuffle(range(k, rows.lanes, hands)) for k in range(hands)]


def collect(hands: list[Bits], wanted: range) -> Bits:
    """The wanted rows of a dealt square, in order."""
    count, lanes = len(hands), hands[0].lanes
    while len(hands) > 1:
        hands = [first.join(second) for first, second in zip(hands[::2], hands[1::2], strict=True)]
    return hands[0].shuffle(row % count * lanes + row // count for row in wanted)


@traced
def step_dealt(rule: Rule, rows: tuple[Bits, ...]) -> tuple[Bits, ...]:
    return tuple(step_square(rule, list(rows)))
