"""The counts for a run of consecutive soups, and the soups that lived longest."""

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
    # For each soup that may rank, best first: the least and the most that its lifespan can be.
    # Finding it exactly can cost several runs of the soup, so that waits until few are left.
    lives: dict[int, tuple[int, int]] = field(default_factory=dict, compare=False)
    long_life: int = field(default=0, compare=False)  # a later soup needs this to rank
    timed_from: int = 0  # the first soup that `lives` considers

    def add(self, kind: str, count: int, soup: int) -> None:
        self.counts[kind] += count
        self.samples[kind] = min(soup, self.samples.get(kind, soup))

    def add_life(self, soup: int, least: int, most: int) -> None:
        """Of equal lifespans, the earlier soups rank."""
        lives = self.lives | {soup: (least, most)}
        ranking = sorted(lives, key=lambda number: (-lives[number][0], number))
        if len(ranking) >= RANKED:
            last = ranking[RANKED - 1]
            self.long_life = max(self.long_life, lives[last][0] + 1)
            ranking = [n for n in ranking if (lives[n][1], -n) >= (lives[last][0], -last)]
        self.lives = {number: lives[number] for number in ranking}

    def extend(self, following: "Tally") -> None:
        assert following.start == self.stop
        self.stop, self.digest = following.stop, following.digest
        for kind, count in following.counts.items():
            self.add(kind, count, following.samples[kind])
        for soup, life in following.lives.items():
            self.add_life(soup, *life)
