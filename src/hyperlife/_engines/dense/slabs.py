"""The order in which the slabs of a dealt board are stepped, whatever steps each one."""

from collections.abc import Callable

from ..._compiler.buffers import LANES
from ..._compiler.language import Int64s, Uint64s, kernel
from ..._compiler.tickets import finish_ticket, next_ticket
from ..._stencils.stencil import Stencil
from .dealt import Vectors, band_masks, rows_of_band

Rule = tuple[Uint64s, int]  # the masks, and the phase
Boards = tuple[Uint64s, Uint64s]  # the source and the target
# The board's size, how many axes that has, and a bit for each axis that wraps.
Axes = tuple[Int64s, int, int]
# The rows of a band, the words of a row and of a slab, and the `band_masks`.
Slab = tuple[int, int, int, Vectors]
StepSlab = Callable[[Stencil, Rule, Boards, Uint64s, int, Axes, Slab, int], None]


def stepping(step_slab: StepSlab) -> Callable[..., int]:
    """The entry point of a kernel that takes a slab, by its number, one generation on."""

    @kernel
    def step(
        stencil: Stencil,
        front: Uint64s,
        back: Uint64s,
        scratch: Uint64s,
        tickets: Int64s,
        last_ticket: int,
        tickets_a_round: int,
        masks: Uint64s,
        phase: int,
        phases: int,
        wraps: int,
        size: Int64s,
        dimensions: int,
        slabs_a_ticket: int,
        pitch: int,
        most_rounds: int,
    ) -> int:
        """Step the runs of slabs whose tickets this thread draws.

        A lone thread whose tickets are whole rounds takes up to `most_rounds` as one wave, so that
        slabs are used again while they are in the cache. Each round starts one slab further on,
        which suits a torus too, and keeps two places behind the round before.
        """
        rows, row_words = rows_of_band(size[1]), (size[0] + 63) // 64 * LANES
        slabs, slab_words = size[dimensions - 1], rows * row_words
        for axis in range(2, dimensions - 1):
            slab_words *= size[axis]
        axes = (size, dimensions, wraps)
        shape = (rows, row_words, slab_words, band_masks(size[1], rows, wraps >> 1 & 1))
        while True:
            ticket = next_ticket(tickets, last_ticket, tickets_a_round)
            if ticket < 0:
                return 0
            number, part = divmod(ticket, tickets_a_round)
            first_slab = part * slabs_a_ticket
            count = min(slabs_a_ticket, slabs - first_slab)
            rounds = min(most_rounds, last_ticket - ticket)
            later, wave = -1, 0
            for _ in range(rounds * (count + 2 * rounds - 2)):
                later, wave = (0, wave + 1) if later == rounds - 1 else (later + 1, wave)
                if 0 <= wave - 2 * later < count:
                    slab = first_slab + wave - later
                    slab -= slabs * (slab >= slabs)
                    boards = (back, front) if number + later & 1 else (front, back)
                    rule = (masks, phase + number + later & phases - 1)
                    step_slab(stencil, rule, boards, scratch, pitch, axes, shape, slab)
            for _ in range(1, rounds):
                finish_ticket(tickets)
                next_ticket(tickets, last_ticket, tickets_a_round)
            finish_ticket(tickets)

    return step
