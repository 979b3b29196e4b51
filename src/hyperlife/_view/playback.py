"""A universe with the controls of a player: play, pause, speed, jump and reset."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._api.universe import Universe, inside
from .._base.errors import BadValueError
from .._base.text import brief
from .._document import Document
from .._space import Space, lengths

# Generations a second. Past the rate of a screen, each frame takes a power of two of them.
SPEEDS = (1, 2, 4, 8, 15, 30, 60, *(60 * 4**power for power in range(1, 7)))
_MOST_FRAMES_A_SECOND = 60
_SECONDS_EXPECTED = 30
# A jump is charted at every generation if it is short, or fairly short and quick. Others are
# sampled, and more sparsely once they have proved slow.
_SHORT_JUMP, _FAIRLY_SHORT_JUMP = 160, 2048
_SECONDS_OF_A_QUICK_JUMP = 0.5
_SAMPLES_OF_A_QUICK_JUMP, _SAMPLES_OF_A_SLOW_JUMP = 128, 16
# A replay keeps the generation this far before its goal, so that the next steps back are quick.
_WAYPOINT_LEAD = 64
# Of a 1-D run's space-time diagram.
_MOST_ROWS, _MOST_ROWS_A_FRAME, _LONGEST_ROW = 512, 64, 2**14
_MOST_POINTS = 400

ChartPoint = tuple[int, int]  # a generation and its population


@dataclass(frozen=True)
class Chart:
    """The populations so far: few enough to draw, and honest about what was not seen."""

    points: tuple[ChartPoint, ...]
    # Up to this generation, no population was greater than the greatest of the points.
    whole_until: int

    @classmethod
    def starting(cls, generation: int, population: int) -> "Chart":
        return cls(((generation, population),), generation)

    @property
    def last(self) -> int:
        return self.points[-1][0]

    @property
    def peak(self) -> int:
        return max(population for _, population in self.points)

    @property
    def is_whole(self) -> bool:
        """Whether the peak is the run's, and not just the greatest sample."""
        return self.whole_until >= self.last

    def extended(self, generation: int, population: int) -> "Chart":
        if generation <= self.last:
            return self
        points = (*self.points, (generation, population))
        whole_until = max(self.whole_until, generation * (generation == self.whole_until + 1))
        return Chart(_thinned(points) if len(points) > _MOST_POINTS else points, whole_until)

    def until(self, generation: int) -> "Chart":
        """Without what came after a generation, which is not before the first."""
        if generation >= self.last:
            return self
        kept = Chart(tuple(point for point in self.points if point[0] <= generation), 0)
        # After thinning, the first point to go may have stood for a peak before the cut.
        may_hide_peak = kept.last < generation and self.points[len(kept.points)][1] > kept.peak
        known = kept.last - 1 if may_hide_peak else generation
        return Chart(kept.points, min(self.whole_until, known))


def _thinned(points: tuple[ChartPoint, ...]) -> tuple[ChartPoint, ...]:
    """Both ends, and the highest point in each of some equal stretches of time."""
    first, span = points[0][0], points[-1][0] - points[0][0]
    rising = sorted(points, key=itemgetter(1))
    highest = {(at - first) * (_MOST_POINTS // 2) // span: (at, count) for at, count in rising}
    return tuple(sorted({points[0], *highest.values(), points[-1]}))


class PastRow(NamedTuple):
    """A generation in 1-D."""

    generation: int
    cells: range
    states: NDArray[np.uint8]
    background: int


class Moment(NamedTuple):
    """All that a playback needs to come back to where it was."""

    # The start, then each generation that was edited by hand. A jump backward sets out from
    # one, and a run that reaches one takes it up.
    starts: tuple[Document, ...]
    present: Document
    chart: Chart
    rows: tuple[PastRow, ...]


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
        self._present: Document | None = None
        self.starts: tuple[Document, ...] = (self.present,)
        # During a replay it runs ahead of the universe, as far as the goal.
        self.chart = Chart.starting(universe.generation, universe.population)
        # In 1-D, the latest generations, up to the present.
        self.rows: tuple[PastRow, ...] = ()
        # Where it was when the replay under way began.
        self._before_replay: Moment | None = None
        self._waypoint: Document | None = None
        self._next_waypoint: int | None = None
        self._jump_length = 0
        self._seconds_jumped = 0.0
        self._due = 0.0
        self._note()

    @property
    def start(self) -> Document:
        return self.starts[0]

    @property
    def present(self) -> Document:
        self._present = self._present or inside(self.universe).document()
        return self._present

    @property
    def space(self) -> Space:
        return inside(self.universe).settings.space

    @property
    def is_replaying(self) -> bool:
        """Whether it is on its way through generations that have been seen before."""
        return self._before_replay is not None

    def moment(self) -> Moment:
        return Moment(self.starts, self.present, self.chart, self.rows)

    def restore(self, moment: Moment) -> None:
        self._begin(moment.present)
        self.starts, self.chart, self.rows = moment.starts, moment.chart, moment.rows
        self.pause()

    def load(self, start: Document) -> None:
        """Begin again from another start. If that is refused, nothing changes."""
        self._begin(start)
        self.starts, self.rows = (self.present,), ()
        self.chart = Chart.starting(self.universe.generation, self.universe.population)
        self.pause()

    def edit(self, document: Document) -> None:
        """Replace the present generation's cells, and forget any later edit."""
        self._begin(document)
        now = document.generation, self.universe.population
        earlier = [start for start in self.starts if start.generation < document.generation]
        self.starts = (*earlier, document)
        chart = self.chart.until(document.generation - 1) if earlier else Chart.starting(*now)
        self.chart = chart.extended(*now)
        self._note()

    def play(self) -> None:
        self.pause()
        self.playing, self._due = True, 0.0

    def pause(self) -> None:
        self.playing = False
        self.goal = self._before_replay = self._next_waypoint = None
        self.chart = self.chart.until(self.universe.generation)
        self._note()

    def abandon_replay(self) -> None:
        """Return to where it began: the generations on its way are none that was asked for."""
        if self._before_replay:
            self.restore(self._before_replay)

    def later(self, generations: int) -> int:
        """The generation so many on or back, counting from where a jump under way will end."""
        now = self.universe.generation if self.goal is None else self.goal
        return max(self.start.generation, now + generations)

    def jump(self, generation: int) -> None:
        if generation < self.start.generation:
            raise BadValueError(
                f"This pattern starts at generation {brief(self.start.generation)}."
            )
        if generation < self.universe.generation:
            self._before_replay = self._before_replay or self.moment()
            known = (*self.starts, self._waypoint or self.start)
            earlier = (each for each in known if each.generation <= generation)
            self._become(max(earlier, key=attrgetter("generation")))
            self._next_waypoint = generation - _WAYPOINT_LEAD
        self.chart = self.chart.until(generation)
        self.playing, self.goal = False, generation
        self._jump_length, self._seconds_jumped = generation - self.chart.last, 0.0
        if generation == self.universe.generation:
            self.pause()

    def seconds_to_wait(self) -> float | None:
        """How long until `advance` has work, or None if it never will."""
        if self.goal is not None:
            return 0
        return max(0, self._due - perf_counter()) if self.playing else None

    def advance(self) -> None:
        """Work for about a tenth of a second at most. A failure pauses."""
        now, is_line, repeats = self.universe.generation, self.universe.dimensions == 1, 1
        if self.goal is not None:
            expected = self.goal - now
            stride = min(self.goal, self._next_stop()) - now
            if is_line:
                stride = max(1, min(stride, expected - _MOST_ROWS))
        else:
            expected = self.speed * _SECONDS_EXPECTED
            stride = max(1, self.speed // _MOST_FRAMES_A_SECOND)
            if is_line:
                stride, repeats = 1, min(stride, _MOST_ROWS_A_FRAME)
            # Keep the pace after a small delay, but never hurry to make up for a long one.
            time, interval = perf_counter(), stride * repeats / self.speed
            self._due = (self._due if time - self._due < interval else time) + interval
        for _ in range(repeats):
            self._step(stride, expected)
        if self.universe.generation == self._next_waypoint:
            self._waypoint = self.present
        if self.universe.generation == self.goal:
            self.pause()

    def _step(self, stride: int, expected: int) -> None:
        """At most a stride, and no further than the next generation that was edited."""
        universe, stepper = self.universe, inside(self.universe).stepper
        edit = next((each for each in self.starts if each.generation > universe.generation), None)
        if edit:
            stride = min(stride, edit.generation - universe.generation)
        self._present, seconds = None, stepper.seconds
        try:
            stepper.expect(expected)
            with suppress(_SliceOver):
                universe.step(stride, progress=_stop)
        except BaseException:
            self.pause()
            raise
        self._seconds_jumped += stepper.seconds - seconds
        if edit and edit.generation == universe.generation:
            self._become(edit)
        self._note()

    def _next_stop(self) -> int:
        """The next generation of a jump that is worth keeping or charting."""
        now, length = self.universe.generation, self._jump_length
        if self._next_waypoint is not None and now < self._next_waypoint:
            return self._next_waypoint
        if now < self.chart.last:
            return self.chart.last
        is_quick = self._seconds_jumped < _SECONDS_OF_A_QUICK_JUMP
        if length <= (_FAIRLY_SHORT_JUMP if is_quick else _SHORT_JUMP):
            return now + 1
        # A power of two, because those are the steps that HashLife makes in one go.
        samples = _SAMPLES_OF_A_QUICK_JUMP if is_quick else _SAMPLES_OF_A_SLOW_JUMP
        stride = 1 << (length // samples).bit_length() - 1
        return now + stride - (now - self.start.generation) % stride

    def _begin(self, document: Document) -> None:
        """Take up another run, of which nothing kept is true."""
        usual = _usual_speed(self.universe)
        self._become(document)
        self._waypoint = None
        if self.speed == usual:
            self.speed = _usual_speed(self.universe)

    def _become(self, document: Document) -> None:
        self.universe = Universe(document, **inside(self.universe).resources)
        self._present = None

    def _note(self) -> None:
        self.chart = self.chart.extended(self.universe.generation, self.universe.population)
        if self.universe.dimensions == 1:
            self.rows = _rows_up_to(self.present, self.rows)


def _rows_up_to(present: Document, rows: tuple[PastRow, ...]) -> tuple[PastRow, ...]:
    """The present generation, after as many of the rows as lead up to it without a gap."""
    box = present.cells.bounds or (rows[-1].cells[:1] if rows else range(1),)
    if lengths(box)[0] > _LONGEST_ROW:
        return ()
    count = present.generation - rows[0].generation if rows else 0
    earlier = rows[:count][1 - _MOST_ROWS :] if 0 <= count <= len(rows) else ()
    states = present.cells.state_window(box).ravel()
    return (*earlier, PastRow(present.generation, box[0], states, present.background))


@contextmanager
def notices_to(show: Callable[[str], None]) -> Iterator[None]:
    """Pass this thread's warnings to `show`, and keep them off standard error."""
    thread = threading.get_ident()

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                show(record.getMessage())

    logger, handler = logging.getLogger("hyperlife"), Handler(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
