"""How threads share out rounds of work inside a kernel. Each piece of work is a ticket."""

from .language import Atomic, Record, give_way, inline

_SPINS = 200


class Tickets(Record):
    taken: Atomic[int]
    finished: Atomic[int]


@inline
def next_ticket(tickets: Tickets, stop: int, a_round: int) -> int:
    """A ticket below `stop` whose earlier rounds are all finished, or -1 when there are no more.

    Waking a sleeping thread can take as long as a round, so this spins a little, and then yields.
    A thread holds no ticket while it waits, so nobody ever waits for one that is itself waiting.
    """
    spins = 0
    while (ticket := tickets.taken.get()) < stop:
        if tickets.finished.get() < ticket - ticket % a_round:
            spins += 1
            if spins > _SPINS:
                give_way()
        elif tickets.taken.exchange_if(ticket, ticket + 1):
            return ticket
    return -1
