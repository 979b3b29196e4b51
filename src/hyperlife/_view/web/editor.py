"""A playback whose every change can be undone: drawing, loading, clearing and settings."""

from typing import NamedTuple

from ..._api.universe import Universe, inside
from ..._document import Document
from ..._space import Cell, Space
from ..playback import Moment, Playback
from . import editing

_MOST_UNDONE = 200
# In all the steps that are kept. A larger pattern is a tree, and counts as `_MOST_CELLS_A_STEP`.
_MOST_CELLS_KEPT, _MOST_CELLS_A_STEP = 40_000_000, 5_000_000


class Version(NamedTuple):
    moment: Moment
    is_start_drawn: bool
    # Versions with the same number differ only by drawing, so the camera can stay where it is.
    pattern: int


class UndoHistory(NamedTuple):
    """The present version, and those that Undo and Redo lead to, nearest last."""

    present: Version
    done: tuple[Version, ...]
    undone: tuple[Version, ...]


class Editor:
    def __init__(self, universe: Universe) -> None:
        self.playback = Playback(universe)
        self.pattern = 0
        self.done: tuple[Version, ...] = ()
        self.undone: tuple[Version, ...] = ()
        self._is_start_drawn = False
        # The state that the stroke in hand gives, its cells not yet made, and what came before it.
        self._stroke_state: int | None = None
        self._pending: dict[Cell, int] = {}
        self._before_stroke: UndoHistory | None = None

    @property
    def space(self) -> Space:
        return inside(self.playback.universe).settings.space

    @property
    def is_edited(self) -> bool:
        return self._is_start_drawn or len(self.playback.starts) > 1

    def history(self) -> UndoHistory:
        present = Version(self.playback.moment(), self._is_start_drawn, self.pattern)
        return UndoHistory(present, self.done, self.undone)

    def resume(self, history: UndoHistory) -> None:
        self.playback.restore(history.present.moment)
        _, self._is_start_drawn, self.pattern = history.present
        self.done, self.undone, self._before_stroke = history.done, history.undone, None

    def undo(self) -> None:
        if self.done:
            self.resume(
                UndoHistory(self.done[-1], self.done[:-1], (*self.undone, self.history().present))
            )

    def redo(self) -> None:
        if self.undone:
            self.resume(
                UndoHistory(self.undone[-1], (*self.done, self.history().present), self.undone[:-1])
            )

    def load(self, start: Document) -> None:
        """Begin another pattern. If it is refused, nothing changes."""
        self._start_from(start)
        self._is_start_drawn = False

    def adjust(self, start: Document) -> None:
        """Begin the same pattern under other settings, unless they are those that it has."""
        now = inside(self.playback.universe)
        new = inside(now.again(start))
        if new.settings.space != now.settings.space or not editing.is_same_rule(
            new.settings.rule, now.settings.rule
        ):
            self._start_from(start)

    def reset(self) -> None:
        """Only a reset that loses some drawing is a change."""
        if len(self.playback.starts) > 1:
            self._start_from(self.playback.start)
        else:
            self.playback.load(self.playback.start)

    def jump(self, generation: int) -> None:
        """So is a jump back past some drawing."""
        starts = self.playback.starts
        before = self.history().present if generation < starts[-1].generation else None
        self.playback.jump(generation)
        if before:
            self._keep(before)

    def begin_stroke(self) -> None:
        self.flush_stroke()
        self._stroke_state = self._before_stroke = None

    def stroke(self, cell: Cell, state: int) -> None:
        """A stroke gives its cells a state, but rubs them out if the first already had it."""
        if self._stroke_state is None:
            self._stroke_state = 0 if self.playback.present.cells.state_at(cell) == state else state
        self._pending[cell] = self._stroke_state

    def erase_stroke(self) -> None:
        """As if the last stroke had never begun."""
        self._pending = {}
        if self._before_stroke:
            self.resume(self._before_stroke)

    def flush_stroke(self) -> None:
        """Make the cells of a stroke all at once, because each edit starts a new engine."""
        pending, self._pending = self._pending, {}
        present = self.playback.present if pending else None
        if present is None or (edited := editing.painted(present, pending)) is present:
            return
        before = self.history()
        self.playback.edit(edited)
        self._is_start_drawn |= len(self.playback.starts) == 1
        if self._before_stroke is None:
            self._keep(before.present)
            self._before_stroke = before

    def _start_from(self, start: Document) -> None:
        before = self.history().present
        self.playback.load(start)
        self.pattern = 1 + max(version.pattern for version in (before, *self.done))
        self._keep(before)

    def _keep(self, version: Version) -> None:
        kept, cells = [], 0
        for older in (version, *self.done[::-1])[:_MOST_UNDONE]:
            cells += min(older.moment.present.cells.population, _MOST_CELLS_A_STEP)
            if cells > _MOST_CELLS_KEPT:
                break
            kept.append(older)
        self.done, self.undone, self._before_stroke = tuple(kept[::-1]), (), None
