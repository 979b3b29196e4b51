"""The exercise's five tasks, beside its own two methods and a plain set."""

import hashlib
import json
import tempfile
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from time import perf_counter

from hyperlife import Universe, load

from .harness import HYPERLIFE, agree, beside_numpy_import, process, table

TASKS = {"28.1": (2, 4), "28.2": (3, 6), "28.3": (3, 6), "28.4": (4, 4), "28.5": (4, 10)}
TRIES = 3
SECONDS_A_PEER = 3  # a peer starts no further generation after this long

Cell = tuple[int, ...]


def neighbours(cell: Cell) -> Iterator[Cell]:
    return (other for other in product(*((a - 1, a, a + 1) for a in cell)) if other != cell)


def by_lookup(cells: list[Cell], is_alive: Callable[[Cell], bool]) -> list[Cell]:
    """The exercise's outline: look up every neighbour of every cell that might live."""
    near = {*cells, *(other for cell in cells for other in neighbours(cell))}
    counts = ((cell, sum(map(is_alive, neighbours(cell)))) for cell in near)
    return [cell for cell, count in counts if count == 3 or (count == 2 and is_alive(cell))]


def list_scan(cells: list[Cell]) -> list[Cell]:
    return by_lookup(cells, cells.__contains__)


def md5_search(cells: list[Cell]) -> list[Cell]:
    def digest(cell: Cell) -> bytes:
        return hashlib.md5(repr(cell).encode()).digest()

    digests = sorted(map(digest, cells))

    def is_alive(cell: Cell) -> bool:
        wanted = digest(cell)
        at = bisect_left(digests, wanted)
        return at < len(digests) and digests[at] == wanted

    return by_lookup(cells, is_alive)


def plain_set(cells: list[Cell]) -> list[Cell]:
    alive = set(cells)
    counts = Counter(other for cell in cells for other in neighbours(cell))
    return [cell for cell, count in counts.items() if count == 3 or (count == 2 and cell in alive)]


def stepping_seconds(start: Universe, generations: int) -> tuple[float, Universe]:
    runs = [start.copy() for _ in range(TRIES)]
    for universe in runs:
        universe.step(generations)
    return min(universe._stepper.seconds for universe in runs), runs[0]


def beside(peer: Callable[[list[Cell]], list[Cell]], start: Universe, generations: int) -> str:
    """A quick peer gets as many tries as hyperlife."""
    tries = []
    while len(tries) < TRIES and sum(tries) < SECONDS_A_PEER / TRIES:
        cells, done, began = list(start.pattern), 0, perf_counter()
        while done < generations and perf_counter() < began + SECONDS_A_PEER:
            cells, done = peer(cells), done + 1
        tries.append(perf_counter() - began)
    seconds, universe = stepping_seconds(start, done)
    agree(peer.__name__, set(cells), set(universe.pattern))
    ratio = min(tries) / seconds
    mark = "" if done == generations else f" (first {done} only)"
    return f"{ratio:,.{0 if ratio > 10 else 1}f}×{mark}"


def task_rows() -> Iterator[tuple[object, ...]]:
    for task, (dimensions, generations) in TASKS.items():
        path = f"examples/task-{task}.txt"
        start = load(path, dimensions=dimensions)
        seconds, universe = stepping_seconds(start, generations)
        with tempfile.TemporaryDirectory() as empty:
            command = (*HYPERLIFE, "run", path, "-d", dimensions, "-n", generations)
            whole, yardstick = beside_numpy_import(*command, env={"XDG_CACHE_HOME": empty})
        agree(task, whole.stdout.split()[-1], str(universe.population))
        peers = (beside(peer, start, generations) for peer in (list_scan, md5_search, plain_set))
        yield (
            task,
            f"{seconds * 1000:.2f} ms",
            *peers,
            f"{whole.seconds / yardstick:.2f}×",
        )


def start_up_rows() -> Iterator[tuple[object, ...]]:
    for options, population in (
        ("glider --engine dense", 5),
        ("glider --engine dense -d 3", 11),
        ("glider --engine tiles", 5),
        ("gosper-gun -n 2^100", 211275100038038233582783867604),
    ):
        with tempfile.TemporaryDirectory() as empty:
            command = (*HYPERLIFE, "run", *options.split(), "--json")
            first = process(*command, env={"XDG_CACHE_HOME": empty})
            cached, yardstick = beside_numpy_import(*command, env={"XDG_CACHE_HOME": empty})
        agree(options, json.loads(cached.stdout)["population"], population)
        ratio = cached.seconds / yardstick
        yield (
            f"`run {options}`",
            f"{first.seconds:.1f} s",
            f"{cached.seconds:.3f} s",
            f"{ratio:.2f}×",
        )


def run() -> None:
    peers = ("List scan", "MD5 and binary search", "Plain set")
    header = ("Task", "Stepping", *peers, "Whole process / `import numpy`")
    table("The exercise", header, task_rows())
    title = "Start-up and compiling"
    table(title, ("Command", "First use", "Cached", "Cached / `import numpy`"), start_up_rows())
