"""Which kernel steps a rule, and about how long it takes."""

from ..._rules import MOORE, Counts, Transition
from ..._rules.lookup import Lookup
from ..._rules.marked import Marked
from ..base import Settings

HALO_KERNEL = "_engines.dense.halo_kernel"


def kernel_module(transition: Transition, dimensions: int) -> str:
    if dimensions <= 2:
        return "_engines.dense.plane_kernel"
    return f"_engines.dense.{'volume' if transition.neighbourhood == MOORE else 'shaped'}_kernel"


def seconds_a_word(transition: Transition, dimensions: int, masks: int) -> float:
    """For 64 cells and one generation, under a stencil with so many masks."""
    if dimensions > 2:
        operations = 40 * dimensions
    else:
        operations = 12 if masks or isinstance(transition, Counts) else 40
    planes = (transition.states - 1).bit_length()
    return 1e-11 * (operations * (1 + planes) / 2 + masks)


def halo_depth(settings: Settings) -> int:
    """How many generations a twisted surface can go between two fillings of its halo.

    A halo beyond a twist is a mirror image, and only a symmetric rule keeps it one.
    """
    space = settings.space
    if space.edges != "wrap" and not _is_symmetric(settings.phases[0], space.dimensions):
        return 1
    # A sphere's rows are its halo's columns, so that it is copied a cell at a time.
    return min(4 if space.edges == "sphere" else 16, *filter(None, space.sides[:2]))


def _is_symmetric(transition: Transition, dimensions: int) -> bool:
    if isinstance(transition, Marked):
        return _is_symmetric(transition.base, dimensions)
    if isinstance(transition, Lookup):
        return transition.classes() is not None
    if transition.neighbourhood == MOORE:
        return True
    offsets = set(transition.neighbourhood.offsets(dimensions))
    return all({(-x, y, *rest), (y, x, *rest)} <= offsets for x, y, *rest in offsets)
