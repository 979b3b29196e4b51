"""The populations of a run so far: few enough to draw, and honest about what was not seen."""

from dataclasses import dataclass
from operator import itemgetter

Point = tuple[int, int]  # a generation and its population

_MOST_POINTS = 400


@dataclass(frozen=True)
class Chart:
    points: tuple[Point, ...]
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


def _thinned(points: tuple[Point, ...]) -> tuple[Point, ...]:
    """Both ends, and the highest point in each of some equal stretches of time."""
    first, span = points[0][0], points[-1][0] - points[0][0]
    rising = sorted(points, key=itemgetter(1))
    highest = {(at - first) * (_MOST_POINTS // 2) // span: (at, count) for at, count in rising}
    return tuple(sorted({points[0], *highest.values(), points[-1]}))
