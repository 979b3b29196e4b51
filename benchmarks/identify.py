"""`identify` and `census` on many small patterns, against lifelib stepping them."""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from hyperlife import Pattern, Universe, census

from .harness import agree, in_turns, process, table
from .small import soups

GENERATIONS = 4096
CHECKED = 200
TIMED = f"""
warming, texts, is_read_first = json.load(open(sys.argv[1]))
work(warming)  # other patterns, to load what is needed
sources = list(map(read, texts)) if is_read_first else texts
started = time.perf_counter()
results = work(sources)
seconds = time.perf_counter() - started
print(json.dumps([seconds, summary(results, sources)[:{CHECKED}]]))
"""
OURS = """
import json, sys, time
from collections import Counter
from hyperlife import Pattern as read, census, identify
"""
IDENTIFY = f"""{OURS}
def work(sources):
    return [identify(source) for source in sources]
def population(found):
    if (left := {GENERATIONS} - found.generation) >= 0 and not found.growth:
        return sum(part.pattern.after(left % part.period).population for part in found.parts)
def summary(results, sources):
    objects = Counter()
    for found in results:
        objects.update(found.objects)
    assert objects == census(sources).objects
    return list(map(population, results[:{CHECKED}]))
"""
CENSUS = f"""{OURS}
def work(sources):
    return census(sources, threads=1)
def summary(found, sources):
    assert found.unsettled == found.exploded == 0
    return []
"""
LIFELIB = f"""
import json, sys, time, lifelib
read = lifelib.load_rules("b3s23").lifetree(memory=4000, n_layers=1).pattern
def work(sources):
    patterns = map(read, sources) if isinstance(sources[0], str) else sources
    return [pattern[{GENERATIONS}].population for pattern in patterns]
def summary(results, sources):
    return results
"""


class Run(NamedTuple):
    seconds: float
    populations: list[int | None]  # at the last generation, where they are known


def collisions() -> Iterator[str]:
    """Two gliders that meet head on or at right angles, from ever further apart."""
    glider = Pattern("glider")
    phases = [glider.after(n) for n in range(4)]
    for far, phase, lane in product(range(8, 200), phases, range(-4, 5)):
        for other in (
            phase.rotate(2).shift(far + lane, far),
            phase.flip().shift(2 * far, lane),
            phase.flip().shift(2 * far + 1, lane),
        ):
            yield "".join(Universe(glider | other).to_text("rle").split("B3/S23")[-1].split())


def timed_in(program: str, file: str) -> Run:
    output = process(sys.executable, "-c", program + TIMED, file).stdout
    return Run(*json.loads(output.splitlines()[-1]))


def rows() -> Iterator[tuple[object, ...]]:
    census(1)  # compiles
    small = soups()
    warming = small[: len(small) // 2]
    for name, texts, is_read_first in (
        ("6×6 soups, from RLE", small[len(warming) :], False),
        ("two-glider collisions", list(islice(collisions(), 10_000)), True),
    ):
        with tempfile.NamedTemporaryFile("w") as file:
            print(json.dumps([warming, texts, is_read_first]), file=file, flush=True)
            works = (partial(timed_in, each, file.name) for each in (IDENTIFY, CENSUS, LIFELIB))
            each, together, peer = in_turns(*works, turns=2)
        for ours, theirs in zip(each.populations, peer.populations, strict=True):
            agree(name, theirs if ours is None else ours, theirs)
        figures = [f"{1e6 * run.seconds / len(texts):.0f}" for run in (each, together, peer)]
        ratios = (f"{run.seconds / peer.seconds:.2f}" for run in (each, together))
        yield f"{len(texts):,} {name}", *figures, *ratios


def run() -> None:
    header = ("Patterns", "identify, µs", "census, µs", "lifelib, µs")
    table(
        f"Small patterns settled and named, beside lifelib stepping {GENERATIONS:,} generations",
        (*header, "identify's share of lifelib's time", "census's share"),
        rows(),
    )
