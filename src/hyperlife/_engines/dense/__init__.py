"""The dense engine: boards and busy regions."""

import math

from ..._cells import Cells
from ..._compiler import Readiness, readiness
from ..._rules import MOORE, Counts, Transition
from ..._space import Space
from ..._stencils import effort, first_masks, general_masks, has_stencil, is_symmetric
from ..base import EngineKind, Job, Settings, finite

HALO_KERNEL = "_engines.dense.halo_kernel"
_MOST_DIMENSIONS = 32
_A_CALL = 2e-5  # seconds
# Unless its rule fills 3-D or 4-D space, a soup mostly settles or sends off ships, and a box can
# neither sleep nor stay small. So until it has run, it counts as so many times slower.
_HOLLOW = 8
_GATHERING = 5  # as many generations' work as taking a plane's blocks out and putting them back


def kernel_module(dimensions: int) -> str:
    return "_engines.dense.plane_kernel" if dimensions <= 2 else "_engines.dense.volume_kernel"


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


def refuses(cells: Cells, settings: Settings) -> str | None:
    dimensions, phases = settings.space.dimensions, settings.phases
    if dimensions > _MOST_DIMENSIONS:
        return f"up to {_MOST_DIMENSIONS} dimensions"
    if not all(has_stencil(phase, dimensions) for phase in phases):
        return "birth and survival rules of range 1"
    if len(phases) > 1 and not all(general_masks(phase, dimensions) for phase in phases):
        return "B0 on endless space of up to 5 dimensions"
    return None


def pace(job: Job, settings: Settings) -> float:
    space, transition = settings.space, settings.phases[0]
    # Along an endless axis of a plane the box grows, by a guessed quarter of the speed of light.
    growth = 64 + job.horizon // 4 if space.dimensions == 2 else 0
    sizes = zip(job.size, space.sides, strict=True)
    width, height, *others = *(n if side else n + growth for n, side in sizes), 1
    a_call = min(job.jump, halo_depth(settings) if space.is_twisted else 1000)
    masks = first_masks(transition, space.dimensions)
    seconds = seconds_a_word(transition, space.dimensions, masks)
    if space.dimensions <= 2:
        words = (width // 64 + 8) * (height + 16)
        seconds += _GATHERING * seconds_a_word(transition, 2, 0) / min(a_call, 32)
    else:
        words = (width // 64 + 1) * (height + 7) * math.prod(others)
        seconds *= 1 + 4 * space.is_twisted / a_call
        if job.is_fresh and space in (Space(3), Space(4)) and not _fills_space(transition):
            seconds *= _HOLLOW
    return _A_CALL * (1 + space.is_twisted) / a_call + seconds * finite(words) / settings.threads


def _fills_space(transition: Transition) -> bool:
    return isinstance(transition, Counts) and not transition.birth.isdisjoint((1, 2, 3))


def _readiness(settings: Settings) -> Readiness:
    from ..._stencils.choice import rule_kernels

    dimensions = settings.space.dimensions
    own = rule_kernels(kernel_module(dimensions), settings.phases, dimensions, None).readiness()
    halo = readiness(HALO_KERNEL) if settings.space.is_twisted else own
    return max(own, halo, key=lambda found: found.value)


KIND = EngineKind("DenseEngine", refuses, pace, readiness=_readiness)
