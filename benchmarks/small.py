"""Small patterns, one universe each, against lifelib."""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from .baseline import soup
from .harness import agree, in_turns, process, table

SOUPS = 2000
TIMED = """
def run(texts, n):
    started = time.perf_counter()
    populations = [population(text, n) for text in texts]
    return time.perf_counter() - started, populations
texts, n = json.load(open(sys.argv[1])), int(sys.argv[2])
half = len(texts) // 2
run(texts[:half], n)  # other soups, to load what is needed
print(json.dumps(run(texts[half:], n)))
"""
OURS = """
import json, sys, time
from hyperlife import Universe
def population(text, n):
    universe = Universe(text, threads=1)
    universe.step(n)
    return universe.population
"""
LIFELIB = """
import json, sys, time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(memory=4000, n_layers=1)
def population(text, n):
    return tree.pattern(text)[n].population
"""
COMPILE = "from hyperlife import Universe; Universe('acorn', engine='tiles').step(9)"


class Run(NamedTuple):
    seconds: float
    populations: list[int]


def soups() -> list[str]:
    boards = soup("small", (2 * SOUPS, 6, 6)).tolist()
    return ["$".join("".join("bo"[cell] for cell in row) for row in rows) + "!" for rows in boards]


def timed_in(program: str, file: str, generations: int) -> Run:
    output = process(sys.executable, "-c", program + TIMED, file, generations).stdout
    return Run(*json.loads(output.splitlines()[-1]))


def rows() -> Iterator[tuple[object, ...]]:
    process(sys.executable, "-c", COMPILE)
    with tempfile.NamedTemporaryFile("w") as file:
        print(json.dumps(soups()), file=file, flush=True)
        for generations in (4, 100, 1000):
            works = (partial(timed_in, each, file.name, generations) for each in (OURS, LIFELIB))
            ours, peer = in_turns(*works, turns=3)
            agree(f"{generations} generations", ours.populations, peer.populations)
            each = (f"{1e6 * run.seconds / SOUPS:.1f}" for run in (ours, peer))
            yield f"{generations:,}", *each, f"{peer.seconds / ours.seconds:.1f}×"


def run() -> None:
    header = ("Generations", "hyperlife, µs", "lifelib, µs", "Ahead by")
    table("6×6 soups: read RLE, step, count", header, rows())
