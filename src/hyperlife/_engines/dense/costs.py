"""Which kernel steps a rule, and about how long it takes."""

from ..._rules import MOORE, Transition
from ..._stencils.scope import effort, is_symmetric
from ..base import Settings

HALO_KERNEL = "_engines.dense.halo_kernel"


def kernel_module(transition: Transition, dimensions: int) -> str:
    if dimensions <= 2:
        return "_engines.dense.plane_kernel"
    return f"_engines.dense.{'volume' if transition.neighbourhood == MOORE else 'shaped'}_kernel"


def seconds_a_word(transition: Transition, dimensions: int, masks: int) -> float:
    """For 64 cells and one generation, under a stencil with so many masks."""
    in_a_plane = 2.6e-10 * effort(transition, masks)
    if dimensions <= 2:
        return in_a_plane
    return in_a_plane + (5e-10 if transition.neighbourhood == MOORE else 2e-10) * (dimensions - 1)


def halo_depth(settings: Settings) -> int:
    """How many generations a twisted surface can go between two fillings of its halo.

    A halo beyond a twist is a mirror image, and only a symmetric rule keeps it one.
    """
    space = settings.space
    if space.edges != "wrap" and not is_symmetric(settings.phases[0], space.dimensions):
        return 1
    # A sphere's rows are its halo's columns, so that it is copied a cell at a time.
    return min(4 if space.edges == "sphere" else 16, *filter(None, space.sides[:2]))
