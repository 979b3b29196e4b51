"""First use: whole processes with an empty kernel cache, beside a warm cache and the peers.

`python -m benchmarks.first_use SRC` also times the package in another source folder.
"""

import json
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .harness import HYPERLIFE, Process, agree, in_turns, process, table
from .workloads import workloads

TURNS = 3
# The glider in 3-D, in a box that follows its cells.
NUMPY_IN_3D = """
import numpy as np
cells = np.array([[[0, 1, 0], [0, 0, 1], [1, 1, 1]]], np.uint8)
for _ in range(200):
    sums = cells = np.pad(cells, 2)
    sums = sums[:-2] + sums[1:-1] + sums[2:]
    sums = sums[:, :-2] + sums[:, 1:-1] + sums[:, 2:]
    sums = sums[..., :-2] + sums[..., 1:-1] + sums[..., 2:]
    cells = cells[1:-1, 1:-1, 1:-1]
    cells = ((sums - cells | cells) == 3).view(np.uint8)
    used = [np.flatnonzero(cells.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    cells = cells[tuple(slice(places[0], places[-1] + 1) for places in used)]
print(np.count_nonzero(cells))
"""


class Task(NamedTuple):
    name: str
    arguments: tuple[object, ...]
    peer_name: str = ""
    peer: tuple[object, ...] = ()  # its last number is the population


def tasks(folder: Path) -> Iterator[Task]:
    files = {
        workload.name: workload.file(folder)
        for group in ("chaos", "jump", "board")
        for workload in workloads(group)
        if workload.name in ("lidka", "gosper", "torus-1024")
    }

    def golly(name: str, algorithm: str, generations: int) -> tuple[str, tuple[object, ...]]:
        step = ("-i", generations) if algorithm == "QuickLife" else ()
        return "bgolly", ("bgolly", "-a", algorithm, "-m", generations, *step, files[name])

    for arguments, peer in (
        (("run", "lidka", "-n", 30_000), golly("lidka", "QuickLife", 30_000)),
        (("run", "gosper-gun", "-n", "2^100"), golly("gosper", "HashLife", 2**100)),
        (("census", "--soups", 1000), ()),
        (("run", "glider", "-d", 3, "-n", 200), ("NumPy", (sys.executable, "-c", NUMPY_IN_3D))),
        (("run", files["torus-1024"], "-n", 1000), golly("torus-1024", "QuickLife", 1000)),
    ):
        words = (word.name if isinstance(word, Path) else str(word) for word in arguments)
        yield Task(f"`{' '.join(words)}`", arguments, *peer)


def ours(task: Task, cache: Path | None, source: str | None = None) -> Process:
    """With the kernels of this cache, or with none."""
    with tempfile.TemporaryDirectory() as empty:
        env = {"XDG_CACHE_HOME": str(cache or empty)} | ({"PYTHONPATH": source} if source else {})
        output = ("--count",) if task.arguments[0] == "run" else ("--seed", 1, "--json")
        return process(*HYPERLIFE, *task.arguments, *output, env=env)


def result(run: Process) -> object:
    if run.stdout.startswith("{"):
        return json.loads(run.stdout)["objects"]
    return run.stdout.replace(",", "").split()[-1]


def rows(other: str | None) -> Iterator[tuple[object, ...]]:
    gains = []
    with tempfile.TemporaryDirectory() as name:
        for task in tasks(folder := Path(name)):
            works: list[Callable[[], Process]] = [partial(ours, task, None)]
            works.append(partial(ours, task, folder / "cache"))
            works += [partial(process, *task.peer)] if task.peer else []
            works += [partial(ours, task, None, other)] if other else []
            first, warm, *others = in_turns(*works, turns=TURNS)
            for run in (warm, *others):
                agree(task.name, result(run), result(first))
            peer = f"{task.peer_name}, {others[0].seconds:.2f} s" if task.peer else ""
            row = (task.name, f"{first.seconds:.2f} s", f"{warm.seconds:.2f} s", peer)
            gains += [others[-1].seconds / first.seconds] if other else []
            yield (*row, f"{others[-1].seconds:.2f} s", f"{gains[-1]:.1f}×") if other else row
    if gains:
        yield "Geometric mean", *[""] * 4, f"{math.prod(gains) ** (1 / len(gains)):.1f}×"


def run() -> None:
    compare(None)


def compare(other: str | None) -> None:
    more = ("The other's first use", "Ahead by") if other else ()
    header = ("Command", "First use", "Later", "Peer", *more)
    table("First use, as whole processes", header, rows(other))


if __name__ == "__main__":
    compare(sys.argv[1])
