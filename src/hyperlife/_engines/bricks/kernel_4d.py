"""The entry points in 4-D. A stencil does not know its dimensions, so each has a module."""

from ..._compiler.dialect import kernel
from ..._compiler.rounds import Tickets
from .records import SHAPES, BrickRun, Bricks
from .visit_kernel import link_up, take_part


@kernel
def prepare(bricks: Bricks, most: int) -> bool:
    return link_up(SHAPES[4], bricks, most)


@kernel
def advance(bricks: Bricks, run: BrickRun, tickets: Tickets, thread: int) -> None:
    take_part(SHAPES[4], bricks, run, tickets, thread)


ENTRIES = (prepare, advance)
