"""Small patterns against lifelib: soups, one universe each, and a loop over placements."""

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
COMPILE = """
from hyperlife import Rule
from hyperlife._engines.light.tiles import FewTiles
from hyperlife._rules import transition_of
FewTiles(transition_of(Rule()))
"""

# In a warm run other pieces go first, to load what is needed. lifelib would remember the same ones.
PLACEMENTS = """
def run(ship, catcher):
    started = time.perf_counter()
    places = range(-10, 20)
    caught = [is_caught(ship, catcher, x, y) for y in places for x in places]
    return time.perf_counter() - started, caught
if sys.argv[1] == "warm":
    run(read("3o$o$bo!"), read("2o$2o!"))
print(json.dumps(run(read("bo$2bo$3o!"), read("2o$obo$2bo$2b2o!"))))
"""
OUR_PLACEMENT = """
import json, sys, time
from hyperlife import Pattern as read
def is_caught(glider, eater, x, y):
    return (glider | eater.shift(x, y)).after(60) == eater.shift(x, y)
"""
LIFELIB_PLACEMENT = """
import json, sys, time, lifelib
read = lifelib.load_rules("b3s23").lifetree(memory=4000, n_layers=1).pattern
def is_caught(glider, eater, x, y):
    return (glider | eater.shift(x, y))[60] == eater.shift(x, y)
"""


class Run(NamedTuple):
    seconds: float
    results: list[int]


def soups() -> list[str]:
    boards = soup("small", (2 * SOUPS, 6, 6)).tolist()
    return ["$".join("".join("bo"[cell] for cell in row) for row in rows) + "!" for rows in boards]


def timed_in(program: str, *arguments: object) -> Run:
    output = process(sys.executable, "-c", program, *arguments).stdout
    return Run(*json.loads(output.splitlines()[-1]))


def compared(name: str, programs: list[str], *arguments: object) -> tuple[object, ...]:
    ours, peer = in_turns(*(partial(timed_in, each, *arguments) for each in programs), turns=3)
    agree(name, ours.results, peer.results)
    each = (f"{1e6 * run.seconds / len(run.results):.1f}" for run in (ours, peer))
    return name, *each, f"{peer.seconds / ours.seconds:.1f}×"


def soup_rows() -> Iterator[tuple[object, ...]]:
    with tempfile.NamedTemporaryFile("w") as file:
        print(json.dumps(soups()), file=file, flush=True)
        for generations in (4, 100, 1000):
            programs = [OURS + TIMED, LIFELIB + TIMED]
            yield compared(f"{generations:,}", programs, file.name, generations)


def placement_rows() -> Iterator[tuple[object, ...]]:
    programs = [OUR_PLACEMENT + PLACEMENTS, LIFELIB_PLACEMENT + PLACEMENTS]
    yield compared("After another loop", programs, "warm")
    yield compared("A process's first, in which we load our kernel", programs, "cold")
    works = (partial(process, sys.executable, "-c", each, "cold") for each in programs)
    ours, peer = (run.seconds for run in in_turns(*works, turns=3))
    yield "The whole process", f"{1e6 * ours:,.0f}", f"{1e6 * peer:,.0f}", f"{peer / ours:.1f}×"


def run() -> None:
    process(sys.executable, "-c", COMPILE)
    times = ("hyperlife, µs", "lifelib, µs", "Ahead by")
    table("6×6 soups: read RLE, step, count", ("Generations", *times), soup_rows())
    table("30×30 places: shift, join, step 60, compare", ("Loop", *times), placement_rows())
