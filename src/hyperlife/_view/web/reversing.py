"""The search behind the Reverse button. It runs as `BackgroundWork`, so the page stays alive."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..._api.pattern import Pattern
from ..._api.universe import Universe
from ..._base.errors import BadValueError, ResourceError
from ..._base.threads import stop_if_cancelled
from ..._document import Document, rule_of, space_of
from ..._rules import transition_of
from ..._search.predecessors import predecessors
from ..._space import PLAIN_SEAM, grown, overlap

_MARGIN = 2
_SECONDS_TO_TIDY = 1.0


def predecessor(target: Document) -> Pattern:
    """Or an error that says why there is none."""
    if target.size and _has_room(target):
        # A search of the whole board would be slower, and scatter sparks all over it.
        endless = replace(target, edges="infinite", size=None, seam=PLAIN_SEAM)
        if (found := _small(endless)) is not None:
            return found
    if (found := _small(target)) is not None:
        return found
    if space_of(target).board:
        raise BadValueError("There is no predecessor on this board: it is a Garden of Eden.")
    if predecessors(Universe(target), free=True, progress=_heed).first() is None:
        raise BadValueError("There is no predecessor at all: it is a Garden of Eden.")
    raise BadValueError(f"There is no predecessor within {_MARGIN} cells of its bounds.")


def _small(target: Document) -> Pattern | None:
    """A predecessor, with as few cells as can soon be found."""
    margin = None if space_of(target).board else _MARGIN
    search = partial(predecessors, Universe(target), margin=margin, progress=_heed)
    if found := search().first():
        smaller = search(max_population=found.population - 1, time_limit=_SECONDS_TO_TIDY)
        with suppress(ResourceError):
            for pattern in smaller._patterns("smallest"):
                found = pattern
    return found


def _heed(share: float) -> None:
    stop_if_cancelled()


def _has_room(target: Document) -> bool:
    """Whether a predecessor within the margin would never feel the board's edges."""
    transition, bounds = transition_of(rule_of(target)), target.cells.bounds
    if bounds is None or transition.has_b0:
        return False
    around = grown(bounds, _MARGIN + transition.neighbourhood.range)
    return overlap(around, space_of(target).frame(around)) == around
