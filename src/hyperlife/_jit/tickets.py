"""How threads share out work inside a kernel."""

from .language import Int64s, Uint64s, inline, traced
from .vectors import Bits, Pointer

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
