"""The counts for a run of consecutive soups."""

from collections import Counter
from dataclasses import dataclass, field

# Counted beside the objects' codes, in soups.
EXPLODED, UNSETTLED = "exploded", "unsettled"


@dataclass
class Tally:
    """For soups `start` up to `stop`: each kind's count, and the first soup that had it."""

    start: int = 0
    stop: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    samples: dict[str, int] = field(default_factory=dict)
    digest: str = ""  # of all the given patterns up to `stop`

    def add(self, kind: str, count: int, soup: int) -> None:
        self.counts[kind] += count
        self.samples[kind] = min(soup, self.samples.get(kind, soup))

    def extend(self, following: "Tally") -> None:
        assert following.start == self.stop
        self.stop, self.digest = following.stop, following.digest
        for kind, count in following.counts.items():
            self.add(kind, count, following.samples[kind])
