"""The counts for a run of consecutive soups."""

from collections import Counter
from dataclasses import dataclass, field

# Counted beside the objects' codes, in soups.
EXPLODED, UNSETTLED = "exploded", "unsettled"
RANKED = 5  # of the longest-lived soups


@dataclass
class Tally:
    """For soups `start` up to `stop`: each kind's count, and the first soup that had it."""

    start: int = 0
    stop: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    samples: dict[str, int] = field(default_factory=dict)
    digest: str = ""  # of all the given patterns up to `stop`
    lifespans: dict[int, int] = field(default_factory=dict)  # of the longest-lived, in that order
    timed_from: int = 0  # earlier soups are not among those
    # Soups before `start` may have made shorter lives of no interest.
    shortest_life: int = field(default=0, compare=False)

    @property
    def long_life(self) -> int:
        """The least lifespan that may rank."""
        least = min(self.lifespans.values()) if len(self.lifespans) == RANKED else 0
        return max(self.shortest_life, least)

    def add_lifespan(self, lifespan: int, soup: int) -> None:
        """Of equal ones, the earlier soups rank."""
        if lifespan >= self.long_life:
            ranking = sorted([*self.lifespans.items(), (soup, lifespan)], key=lambda s: (-s[1], s))
            self.lifespans = dict(ranking[:RANKED])

    def add(self, kind: str, count: int, soup: int) -> None:
        self.counts[kind] += count
        self.samples[kind] = min(soup, self.samples.get(kind, soup))

    def extend(self, following: "Tally") -> None:
        assert following.start == self.stop
        self.stop, self.digest = following.stop, following.digest
        for kind, count in following.counts.items():
            self.add(kind, count, following.samples[kind])
        for soup, lifespan in following.lifespans.items():
            self.add_lifespan(lifespan, soup)
