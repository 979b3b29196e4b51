"""All that a kernel is written with. `docs/architecture.md` describes the language."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from .assembly import call, is_compiling
from .bits import Bits, spread, vector
from .integers import (
    count_ones,
    leading_zeros,
    mirrored,
    runtime,
    select,
    trailing_zeros,
    unsigned_shift,
)
from .pointers import on_stack, table, view_as
from .records import I8, I16, I32, U8, U16, U32, U64, Array, Atomic, Record, Tickets
from .target import has_feature, register_bits

__all__ = [
    "I8", "I16", "I32", "U8", "U16", "U32", "U64", "Array", "Atomic", "Bits", "Record", "Tickets",
    "count_ones", "give_way", "has_feature", "inline", "kernel", "leading_zeros", "mirrored",
    "next_ticket", "on_stack", "register_bits", "runtime", "select", "spread", "table",
    "trailing_zeros", "unsigned_shift", "vector", "view_as",
]  # fmt: skip

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_SPINS = 200


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A function of the machine code. Its integer arguments are known only at run time."""
    return _compiled(function, is_inline=False)


def inline(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A function that is written out wherever it is called, so what is known there stays known."""
    return _compiled(function, is_inline=True)


def give_way() -> None:
    """Let another thread have this core."""
    call("hyperlife_yield", "i32")


def _compiled(
    function: Callable[Parameters, Result], is_inline: bool
) -> Callable[Parameters, Result]:
    @wraps(function)
    def wrapper(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        if not is_compiling():
            return function(*arguments, **keywords)
        # A run whose kernels are cached needs neither.
        from .backend import call_kernel
        from .lowering import bound, lower

        emit: Callable[..., Result] = lower if is_inline else call_kernel
        return emit(function, bound(function, arguments, keywords))

    return wrapper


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
