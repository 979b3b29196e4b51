"""The workloads of workloads.json, and how hyperlife and Golly run them.

Run as a program, it steps one workload in a fresh process and prints the figures as JSON.
"""

import json
import math
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from hyperlife import Universe, load
from hyperlife._api.universe import inside
from hyperlife._compiler import load_kernels
from hyperlife._engines.dense import HALO_KERNEL
from hyperlife._engines.general.engine import KERNEL, form_of

from .baseline import soup
from .harness import Process, agree, fastest_process, in_turns, process

GOLLY_PATTERNS = Path(os.environ.get("GOLLY_PATTERNS", "/usr/share/golly/Patterns"))
# Kernels for a processor with AVX2 and no more, as in most laptops.
AVX2 = {"HYPERLIFE_CPU": "haswell"}


@dataclass(frozen=True)
class Workload:
    name: str
    group: str
    generations: int
    population: int
    soup: dict | None = None
    rle: str | None = None
    golly_file: str | None = None
    other_file: str | None = None  # in the folder that `--patterns` names
    credit: str | None = None
    edges: str | None = None
    rule: str | None = None
    states: dict[str, int] | None = None  # the count of each, where there are more than two
    algorithm: str = "QuickLife"  # bgolly's fastest, and the step that it is fastest with
    bgolly_step: int | None = None

    @property
    def counts(self) -> dict[str, int]:
        return self.states or {"1": self.population}

    @property
    def source(self) -> Path | None:
        if self.other_file:
            return Path(os.environ.get("OTHER_PATTERNS", "."), self.other_file)
        return GOLLY_PATTERNS / self.golly_file if self.golly_file else None

    def array(self) -> np.ndarray:
        return soup(self.soup["name"], tuple(self.soup["shape"]), self.soup["halvings"])

    def universe(self, **options: object) -> Universe:
        if self.source:
            return load(self.source, **options)
        return Universe(
            self.rle or self.array(), **{"edges": self.edges, "rule": self.rule, **options}
        )

    def file(self, folder: Path) -> Path:
        """The starting cells, in a file that the peers read."""
        if self.source:
            return self.source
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


def run_once(
    workload: Workload, *, give_up: float = 600, env: dict | None = None, **options: object
) -> Stepping:
    """In a fresh process. The seconds are infinite if it was given up after so many.

    Besides a universe's own options, `specialised=True` waits for the rule's own kernels, and
    `specialised=False` never takes them.
    """
    command = (sys.executable, "-m", __name__, workload.group, workload.name, give_up)
    done = process(*command, json.dumps({"threads": 1, **options}), env=env)
    if not done.stdout:
        return Stepping(math.inf, done.peak_megabytes)
    figures = json.loads(done.stdout)
    if "rule" not in options:
        agree(f"{workload.name} with {options}", figures["counts"], workload.counts)
    return Stepping(figures["seconds"], done.peak_megabytes)


def ours(workload: Workload, *variants: dict[str, object], turns: int = 7) -> list[Stepping]:
    """The fastest run with each set of options."""
    return in_turns(*(partial(run_once, workload, **each) for each in variants), turns=turns)


def golly(
    path: Path, algorithm: str, generations: int, *settings: object, tries: int = 3
) -> tuple[Stepping, int]:
    """bgolly's best time less that of only loading the file, and the population that it reaches."""
    stepping, counts = _golly(path, algorithm, generations, settings, tries)
    return stepping, sum(counts.values())


def golly_on(workload: Workload, tries: int = 3) -> Stepping:
    """With its fastest algorithm for the workload. The count of each state is checked."""
    settings = ["-s", f"{GOLLY_PATTERNS.parent}/Rules/"]
    settings += ["-i", workload.bgolly_step] if workload.bgolly_step else []
    with tempfile.TemporaryDirectory() as folder:
        path = workload.file(Path(folder))
        stepping, counts = _golly(path, workload.algorithm, workload.generations, settings, tries)
    agree(f"bgolly on {workload.name}", counts, workload.counts)
    return stepping


def _golly(
    path: Path, algorithm: str, generations: int, settings: Sequence[object], tries: int
) -> tuple[Stepping, dict[str, int]]:
    """A timed run prints and saves nothing. One more run shows the result."""

    def bgolly(last: int, *more: object, runs: int = 1) -> Process:
        command = ("bgolly", "-a", algorithm, "-M", 4000, "-m", last, *settings, *more, path)
        return fastest_process(*command, runs=runs)

    if algorithm == "HashLife":  # whose results may be far too large for RLE
        last_line = bgolly(generations).stdout.replace(",", "").splitlines()[-1]
        reached, population = last_line.split(": ")
        agree("bgolly's last generation", reached, str(generations))
        counts = {"1": int(population)}
    else:
        with tempfile.TemporaryDirectory() as folder:
            is_tree = algorithm == "RuleLoader"
            result = Path(folder, "result.mc" if is_tree else "result.rle")
            bgolly(generations, "-q", "-q", "-o", result)
            counts = (_counts_in_macrocell if is_tree else _counts_in_rle)(result.read_text())
    quiet = bgolly(generations, "-q", "-q", runs=tries)
    seconds = quiet.seconds - bgolly(0, "-q", "-q", runs=tries).seconds
    return Stepping(max(seconds, 1e-3), quiet.peak_megabytes), counts


def _counts_in_rle(text: str) -> dict[str, int]:
    """For up to 24 states, without trusting our own reader."""
    body = "".join(line for line in text.splitlines() if not line.startswith(("#", "x")))
    counts: Counter[str] = Counter()
    for length, letter in re.findall(r"([0-9]*)([oA-X])", body):
        counts["1" if letter == "o" else str(ord(letter) - ord("A") + 1)] += int(length or 1)
    return dict(counts)


def _counts_in_macrocell(text: str) -> dict[str, int]:
    nodes: list[Counter[str]] = [Counter()]
    for level, *quarters in (line.split() for line in text.splitlines() if line[:1].isdigit()):
        if level == "1":
            nodes.append(Counter(state for state in quarters if state != "0"))
        else:
            nodes.append(sum((nodes[int(number)] for number in quarters), Counter()))
    return dict(nodes[-1])


def specialised(universe: Universe, how: bool | None) -> Universe:
    """The universe, with its rule compiled into its kernels or taken as data."""
    stepper = inside(universe).stepper
    stepper.settings = replace(stepper.settings, specialised=how)
    return universe


def _step_here(group: str, name: str, give_up: str, options: str) -> None:
    (workload,) = (each for each in workloads(group) if each.name == name)
    chosen = json.loads(options)
    how = chosen.pop("specialised", None)
    universe = specialised(workload.universe(**chosen), how)
    own = inside(universe)
    settings, stepper = own.settings, own.stepper  # whose seconds leave out compiling
    has_range = settings.phases[0].neighbourhood.range > 1
    if has_range and (form := form_of(settings.phases, settings.space.dimensions)):
        load_kernels(KERNEL, form)  # a run would start without it
    if settings.space.is_twisted:
        load_kernels(HALO_KERNEL)

    def keep_going(generation: int) -> None:
        if stepper.seconds > float(give_up) and generation < workload.generations:
            sys.exit()

    universe.step(workload.generations, progress=keep_going)
    counts = dict(universe.pattern.states) if workload.states else {1: universe.population}
    print(json.dumps({"counts": counts, "seconds": stepper.seconds}))


if __name__ == "__main__":
    _step_here(*sys.argv[1:])
