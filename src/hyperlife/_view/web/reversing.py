"""The search behind the Reverse button. It has a thread of its own, so the page stays alive."""

import threading
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace

from ..._api.pattern import Pattern
from ..._api.universe import Universe, inside
from ..._base.errors import BadValueError, ResourceError
from ..._document import Document
from ..._rules import transition_of
from ..._search.predecessors import predecessors
from ..._space import PLAIN_SEAM, grown, overlap

_MARGIN = 2
_SECONDS_TO_TIDY = 1.0


class Reversal:
    """`result` comes to hold a predecessor, or an error that says why there is none."""

    def __init__(self, target: Document) -> None:
        self.result: Future[Pattern] = Future()
        self._is_cancelled = False
        threading.Thread(target=self._run, args=(target,), daemon=True).start()

    def cancel(self) -> None:
        self._is_cancelled = True

    def _run(self, target: Document) -> None:
        try:
            self.result.set_result(self._predecessor(target))
        except Exception as error:
            self.result.set_exception(error)

    def _predecessor(self, target: Document) -> Pattern:
        universe = Universe(target)
        if universe.size and _has_room(universe):
            # A search of the whole board would be slower, and scatter sparks all over it.
            endless = replace(target, edges="infinite", size=None, seam=PLAIN_SEAM)
            if (found := self._small(Universe(endless))) is not None:
                return found
        if (found := self._small(universe)) is not None:
            return found
        if inside(universe).settings.space.board:
            raise BadValueError("There is no predecessor on this board: it is a Garden of Eden.")
        if predecessors(universe, free=True, progress=self._heed).first() is None:
            raise BadValueError("There is no predecessor at all: it is a Garden of Eden.")
        raise BadValueError(f"There is no predecessor within {_MARGIN} cells of its bounds.")

    def _small(self, universe: Universe) -> Pattern | None:
        """A predecessor, with as few cells as can soon be found."""
        margin = None if inside(universe).settings.space.board else _MARGIN
        found = predecessors(universe, margin=margin, progress=self._heed).first()
        if found:
            smaller = predecessors(
                universe,
                margin=margin,
                progress=self._heed,
                max_population=found.population - 1,
                time_limit=_SECONDS_TO_TIDY,
            )
            with suppress(ResourceError):
                for pattern in smaller._patterns("smallest"):
                    found = pattern
        return found

    def _heed(self, share: float) -> None:
        if self._is_cancelled:
            raise CancelledError


def _has_room(universe: Universe) -> bool:
    """Whether a predecessor within the margin would never feel the board's edges."""
    transition, bounds = transition_of(universe.rule), universe.pattern.bounds
    if bounds is None or transition.has_b0:
        return False
    around = grown(bounds, _MARGIN + transition.neighbourhood.range)
    return overlap(around, inside(universe).settings.space.frame(around)) == around
