"""Infinite 3-D and 4-D space with `auto`, beside recorded times of NDCell and an earlier release.

NDCell does not build from the registries, so `space.json` holds each peer's time in yardsticks,
which are multiplied by the yardstick of this run.
"""

import json
from collections.abc import Iterator
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Any

from hyperlife import Pattern, Universe
from hyperlife._api.universe import inside

from .baseline import soup, yardstick
from .harness import agree, table, timed

WORKLOADS = json.loads(Path(__file__).with_name("space.json").read_text(encoding="utf-8"))
TURNS = 5  # after one that compiles and loads the kernels


def part_of(part: dict[str, Any]) -> Pattern:
    if "cells" in part:
        cells = Pattern.from_cells(part["cells"])
    else:
        name, shape, halvings = (part["soup"][key] for key in ("name", "shape", "halvings"))
        cells = Pattern.from_array(soup(name, tuple(shape), halvings))
    return cells.shift(*part.get("at", [0]))


def best(workload: dict[str, Any], threads: int) -> tuple[float, str]:
    """Seconds from the cells to the checked population, and the engine that ended the run."""
    start, engines = reduce(or_, map(part_of, workload["parts"])), []

    def work() -> None:
        universe = Universe(start, rule=workload["rule"], threads=threads)
        universe.step(workload["generations"])
        agree(workload["name"], universe.population, workload["population"])
        engines.append(inside(universe).stepper.running)

    return min(map(timed, [work] * (1 + TURNS))), engines[-1]


def rows(unit: float) -> Iterator[tuple[object, ...]]:
    for workload in WORKLOADS:
        (seconds, engine), (together, _) = map(partial(best, workload), (1, 2))
        lead = workload["peer_yardsticks"] * unit / seconds
        yield (
            *(workload["name"], f"{workload['generations']:,}", engine),
            *(f"{seconds:.4f} s", f"{together:.4f} s", workload["peer"], f"{lead:,.1f}×"),
        )


def run() -> None:
    unit = yardstick()
    header = ("Workload", "Generations", "Engine", "One thread", "Two", "Peer", "Lead on one")
    table(f"Infinite space, with a yardstick of {unit:.3f} s", header, rows(unit))
