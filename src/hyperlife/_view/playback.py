"""A universe with the controls of a player: play, pause, speed, jump and reset."""

from contextlib import suppress
from time import perf_counter

from .._base.errors import BadValueError
from .._base.text import brief
from .._document import Document
from .._universe import Universe, inside

# Generations a second. Past the rate of a screen, each frame takes a power of two of them.
SPEEDS = (1, 2, 4, 8, 15, 30, 60, *(60 * 4**power for power in range(1, 7)))
_MOST_FRAMES_A_SECOND = 60
_SECONDS_EXPECTED = 30
_LONGEST_CHARTED_JUMP = 128
_MOST_POINTS = 400


class _SliceOver(Exception):
    pass


def _stop(generation: int) -> None:
    raise _SliceOver


def _usual_speed(universe: Universe) -> int:
    return 8 if universe.dimensions <= 2 else 2


class Playback:
    """Does a moment's work at each `advance`, so that whoever drives it stays responsive."""

    def __init__(self, universe: Universe) -> None:
        self.universe = universe
        self.speed = _usual_speed(universe)
        self.playing = False
        self.goal: int | None = None
        self.history: list[tuple[int, int]] = []
        # The start, then each generation that was edited by hand: where a jump backward sets out.
        self._starts = [inside(universe).document()]
        self._is_charting = False
        self._due = 0.0
        self._note()

    @property
    def start(self) -> Document:
        return self._starts[0]

    def load(self, start: Document) -> None:
        """Begin again from another start. If that is refused, nothing changes."""
        usual = _usual_speed(self.universe)
        self._become(start)
        if self.speed == usual:
            self.speed = _usual_speed(self.universe)
        self._starts = [inside(self.universe).document()]
        self.history = self.history[-1:]
        self.pause()

    def edit(self, document: Document) -> None:
        """Replace the present generation's cells."""
        self._become(document)
        earlier = [start for start in self._starts if start.generation < document.generation]
        self._starts = [*earlier, document]

    def play(self) -> None:
        self.playing, self.goal, self._due = True, None, 0.0

    def pause(self) -> None:
        self.playing, self.goal = False, None

    def step(self) -> None:
        self.jump((self.universe.generation if self.goal is None else self.goal) + 1)

    def jump(self, generation: int) -> None:
        if generation < self.start.generation:
            raise BadValueError(
                f"This pattern starts at generation {brief(self.start.generation)}."
            )
        if generation < self.universe.generation:
            self._starts = [start for start in self._starts if start.generation <= generation]
            self._become(self._starts[-1])
        distance = generation - self.universe.generation
        self.playing, self.goal = False, generation if distance else None
        self._is_charting = distance <= _LONGEST_CHARTED_JUMP

    def seconds_to_wait(self) -> float | None:
        """How long until `advance` has work, or None if it never will."""
        if self.goal is not None:
            return 0
        return max(0, self._due - perf_counter()) if self.playing else None

    def advance(self) -> None:
        """Work for about a tenth of a second at most. A failure pauses."""
        universe = self.universe
        if self.goal is not None:
            expected = self.goal - universe.generation
            stride = 1 if self._is_charting else expected
        else:
            expected = self.speed * _SECONDS_EXPECTED
            stride = max(1, self.speed // _MOST_FRAMES_A_SECOND)
            # Keep the beat after a small delay, but never hurry to make up for a long one.
            now, beat = perf_counter(), stride / self.speed
            self._due = (self._due if now - self._due < beat else now) + beat
        before = universe.generation
        try:
            inside(universe).stepper.expect(expected)
            with suppress(_SliceOver):
                universe.step(stride, progress=_stop)
        except BaseException:
            self.pause()
            raise
        if universe.generation == self.goal:
            self.goal = None
        if universe.generation != before:
            self._note()

    def _become(self, document: Document) -> None:
        self.universe = inside(self.universe).again(document)
        self.history = [point for point in self.history if point[0] < document.generation]
        self._note()

    def _note(self) -> None:
        """Chart the present. A full chart keeps points that are evenly spread in time."""
        self.history.append((self.universe.generation, self.universe.population))
        if len(self.history) > _MOST_POINTS:
            first, last = self.history[0], self.history[-1]
            span = last[0] - first[0]
            spread = {
                (at - first[0]) * (_MOST_POINTS // 2) // span: (at, count)
                for at, count in reversed(self.history)
            }
            self.history = sorted(spread.values())
