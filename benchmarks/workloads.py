"""The workloads of workloads.json, and how hyperlife and Golly run them.

Run as a program, it steps one workload in a fresh process and prints the figures as JSON.
"""

import json
import math
import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from hyperlife import Universe, load

from .baseline import soup
from .harness import Process, agree, fastest_process, in_turns, process

GOLLY_PATTERNS = Path(os.environ.get("GOLLY_PATTERNS", "/usr/share/golly/Patterns"))


@dataclass(frozen=True)
class Workload:
    name: str
    group: str
    edges: str
    generations: int
    population: int
    soup: dict | None = None
    rle: str | None = None
    golly_file: str | None = None

    def array(self) -> np.ndarray:
        return soup(self.soup["name"], tuple(self.soup["shape"]), self.soup["halvings"])

    def universe(self, **options: object) -> Universe:
        if self.golly_file:
            return load(GOLLY_PATTERNS / self.golly_file, **options)
        return Universe(self.rle or self.array(), edges=self.edges, **options)

    def file(self, folder: Path) -> Path:
        """The starting cells, in a file that the peers read."""
        if self.golly_file:
            return GOLLY_PATTERNS / self.golly_file
        path = folder / f"{self.name}.rle"
        self.universe().save(path)
        return path


def workloads(group: str) -> list[Workload]:
    entries = json.loads(Path(__file__).with_suffix(".json").read_text())
    return [Workload(**entry) for entry in entries if entry["group"] == group]


@dataclass(frozen=True)
class Stepping:
    seconds: float
    peak_megabytes: float


def run_once(workload: Workload, *, give_up: float = 600, **options: object) -> Stepping:
    """In a fresh process. The seconds are infinite if it was given up after so many."""
    command = (sys.executable, "-m", __name__, workload.group, workload.name, give_up)
    done = process(*command, json.dumps({"threads": 1, **options}))
    if not done.stdout:
        return Stepping(math.inf, done.peak_megabytes)
    figures = json.loads(done.stdout)
    if "rule" not in options:
        agree(f"{workload.name} with {options}", figures["population"], workload.population)
    return Stepping(figures["seconds"], done.peak_megabytes)


def ours(workload: Workload, *variants: dict[str, object], turns: int = 7) -> list[Stepping]:
    """The fastest run with each set of options."""
    return in_turns(*(partial(run_once, workload, **each) for each in variants), turns=turns)


def golly(path: Path, algorithm: str, generations: int, *settings: object) -> tuple[Stepping, int]:
    """bgolly's time less that of only loading the file, and the population that it reaches."""

    def bgolly(last: int, *more: object, runs: int = 1) -> Process:
        command = ("bgolly", "-a", algorithm, "-M", 4000, "-m", last, *settings, *more, path)
        return fastest_process(*command, runs=runs)

    loud = bgolly(generations)
    reached, population = loud.stdout.replace(",", "").splitlines()[-1].split(": ")
    agree("bgolly's last generation", reached, str(generations))
    quiet = (
        bgolly(generations, "-q", "-q", runs=3 if loud.seconds < 1 else 1)
        if loud.seconds < 5
        else loud
    )
    seconds = min(loud.seconds, quiet.seconds) - bgolly(0, "-q", "-q", runs=2).seconds
    return Stepping(max(seconds, 1e-3), quiet.peak_megabytes), int(population)


def _step_here(group: str, name: str, give_up: str, options: str) -> None:
    (workload,) = (each for each in workloads(group) if each.name == name)
    universe = workload.universe(**json.loads(options))
    stepper = universe._stepper  # it leaves out the time to load and compile kernels

    def keep_going(generation: int) -> None:
        if stepper.seconds > float(give_up) and generation < workload.generations:
            sys.exit()

    universe.step(workload.generations, progress=keep_going)
    print(json.dumps({"population": universe.population, "seconds": stepper.seconds}))


if __name__ == "__main__":
    _step_here(*sys.argv[1:])
