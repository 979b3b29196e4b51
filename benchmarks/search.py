"""Searches, beside the recorded time of the best peer for each, in yardsticks."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

from hyperlife import predecessors, search

from .baseline import yardstick
from .harness import HYPERLIFE, agree, process, table, timed

CASES = json.loads((Path(__file__).parent.parent / "tests/cases/searches.json").read_text("utf-8"))
# Proofs that one method does not end before a second thread has any work.
SHARED_PROOFS = ("p4-none", "c3-none", "tlife-c3-none", "c4-none")


def solve(case: dict[str, Any], threads: int) -> None:
    if "search" in case:
        solutions = search(**case["search"], threads=threads)
    else:
        solutions = predecessors(case["source"], **case["predecessors"], threads=threads)
    if isinstance(case["answer"], int):
        agree(case["name"], solutions.count(), case["answer"])
    else:
        agree(case["name"], "none" if solutions.first() is None else "found", case["answer"])


def seconds(case: dict[str, Any], threads: int = 1) -> float:
    """The best of three runs, where one is short."""
    first = timed(partial(solve, case, threads))
    return min([first, *(timed(partial(solve, case, threads)) for _ in range(2 * (first < 0.5)))])


def rows() -> Iterator[tuple[object, ...]]:
    search((4, 4)).count()  # loads the kernel
    unit, leads = yardstick(), []
    for case in CASES:
        if "peer" in case:
            ours, name = seconds(case), case["name"]
            leads.append(case["peer_yardsticks"] * unit / ours)
            yield (
                *(name, case["answer"], f"{ours:.3f} s", f"{ours / unit:.2f}"),
                *(f"{case['peer']}, {case['peer_yardsticks']}", f"{leads[-1]:.2f}×"),
                f"{ours / seconds(case, 2):.2f}×" if name in SHARED_PROOFS else "",
            )
    yield (
        f"Geometric mean; a yardstick is {unit:.3f} s",
        *[""] * 4,
        f"{geometric_mean(leads):.2f}×",
        "",
    )


def first_use() -> Iterator[tuple[object, ...]]:
    command = (*HYPERLIFE, "search", "--size", "4x4", "--period", "4", "--shift", "1,1")
    with TemporaryDirectory() as cache:
        for run in ("First, with a compile", "Later"):
            yield run, f"{process(*command, env={'XDG_CACHE_HOME': cache}).seconds:.2f} s"


def run() -> None:
    ours = ("Problem", "Answer", "One thread", "Yardsticks")
    table("Searches", (*ours, "Best peer, in yardsticks", "Ahead", "Two threads"), rows())
    table("The whole command that finds a glider", ("Run", "Time"), first_use())
