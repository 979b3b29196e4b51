"""How threads share out work inside a kernel. `threads.new_tickets` makes the array."""

from .language import Int64s, inline, traced
from .vectors import Bits, Pointer

_TAKEN, _FINISHED, _YIELD = range(3)
_SPINS = 200


@traced
def take_ticket(tickets: Pointer) -> Bits:
    """The next piece of work, which no other thread will get."""
    return tickets.fetch_add(_TAKEN, 1)


@traced
def finish_ticket(tickets: Pointer) -> None:
    tickets.fetch_add(_FINISHED, 1)


@traced
def _read(tickets: Pointer, index: Bits) -> Bits:
    return tickets.load_shared(index)


@traced
def _claim(tickets: Pointer, ticket: Bits) -> Bits:
    return tickets.exchange_if(_TAKEN, ticket, ticket + 1)


@traced
def _give_way(tickets: Pointer) -> None:
    tickets.load(_YIELD).call()


@inline
def next_ticket(tickets: Int64s, stop: int, a_round: int) -> int:
    """A ticket below `stop` whose earlier rounds are all finished, or -1 when there are no more.

    Waking a sleeping thread can take as long as a round, so this spins a little, and then yields.
    A thread holds no ticket while it waits, so nobody ever waits for one that is itself waiting.
    """
    spins = 0
    while True:
        ticket: int = _read(tickets, _TAKEN)
        if ticket >= stop:
            return -1
        if _read(tickets, _FINISHED) < ticket - ticket % a_round:
            spins += 1
            if spins > _SPINS:
                _give_way(tickets)
        elif _claim(tickets, ticket):
            return ticket
