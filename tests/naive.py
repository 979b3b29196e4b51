"""The slow, obvious Life that every engine is compared with."""

from collections import Counter
from itertools import product


def step(cells, birth=(3,), survival=(2, 3), *, size=None, edges="infinite", generations=1):
    """Advance a set of coordinate tuples."""
    cells = set(cells)
    for _ in range(generations):
        counts = Counter(other for cell in cells for other in neighbours(cell, size, edges))
        candidates = set(product(*map(range, size))) if size else cells | set(counts)
        cells = {c for c in candidates if counts[c] in (survival if c in cells else birth)}
    return cells


def neighbours(cell, size=None, edges="infinite"):
    for offset in product((-1, 0, 1), repeat=len(cell)):
        if any(offset):
            other = tuple(a + b for a, b in zip(cell, offset, strict=True))
            if edges == "wrap":
                other = tuple(a % length for a, length in zip(other, size, strict=True))
            yield other


def after(universe, generations):
    """The cells that a universe should hold after so many more generations."""
    return step(
        universe.pattern,
        universe.rule.birth,
        universe.rule.survival,
        size=universe.size,
        edges=universe.edges,
        generations=generations,
    )
