"""Editing a pattern of 128 million cells, beside the time to load it and beside lifelib."""

import sys
from collections.abc import Callable, Iterator

from hyperlife import Pattern, load

from .harness import agree, process, table, timed
from .workloads import GOLLY_PATTERNS

METAPIXELS = GOLLY_PATTERNS / "HashLife" / "metapixel-p216-gun.mc.gz"
TURNS = 3
GLIDER, BLOCK = "bo$2bo$3o!", "2o$2o!"

# lifelib remembers its results, so each try has a process of its own.
LIFELIB = f"""
import sys, time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(memory=4000, n_layers=1)
glider, block, halo = map(tree.pattern, ("{GLIDER}", "{BLOCK}", "3o$3o$3o!"))
def timed(work):
    started = time.perf_counter()
    result = work()
    print(time.perf_counter() - started, result.population)
    return result
cells = timed(lambda: tree.load(sys.argv[1]))
timed(lambda: cells + glider(-10**6, -10**6))
timed(lambda: cells("rcw"))
x, y, w, h = cells.bounding_box
timed(lambda: cells[x + w // 3 : x + 2 * w // 3, y + h // 3 : y + 2 * h // 3])
timed(lambda: cells.match(block, halo=halo(-1, -1)))
"""


def best(work: Callable[[], Pattern]) -> tuple[float, int]:
    """Results are counted inside the timing, so that no work is left undone."""
    populations: list[int] = []
    seconds = min(timed(lambda: populations.append(work().population)) for _ in range(TURNS))
    return seconds, populations[0]


def lifelib() -> list[tuple[float, int]]:
    runs = [process(sys.executable, "-c", LIFELIB, METAPIXELS) for _ in range(TURNS)]
    tries = zip(*(map(str.split, run.stdout.splitlines()[-5:]) for run in runs), strict=True)
    return [min((float(seconds), int(count)) for seconds, count in each) for each in tries]


def rows() -> Iterator[tuple[object, ...]]:
    cells, glider, block = load(METAPIXELS).pattern, Pattern(GLIDER), Pattern(BLOCK)
    assert cells.bounds is not None
    x, y = (axis[len(axis) // 3 : 2 * len(axis) // 3] for axis in cells.bounds)
    works = {
        "Load": lambda: load(METAPIXELS).pattern,
        "Union with a glider": lambda: cells | glider.shift(-(10**6), -(10**6)),
        "Quarter turn": cells.rotate,
        "Crop to the middle ninth": lambda: cells.crop([x, y]),
        "Find the blocks": lambda: cells.find(block),
    }
    ours = [best(work) for work in works.values()]
    theirs = lifelib()
    for name, (seconds, count), (peer, expected) in zip(works, ours, theirs, strict=True):
        agree(name, count, expected)
        share, lead = seconds / ours[0][0], peer / seconds
        yield name, f"{count:,}", f"{seconds:.4f} s", f"{share:.2f}", f"{lead:.2g}×"


def run() -> None:
    header = ("Operation", "Cells", "hyperlife", "Share of our load", "lifelib")
    table(f"Editing {METAPIXELS.name}", header, rows())
