"""Flat seeds in many dimensions: the symmetric engine and `hyperlife formula`."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from hyperlife import Pattern, Universe, formula

from .harness import (
    HYPERLIFE,
    agree,
    beside_numpy_import,
    fastest_process,
    process,
    table,
    timed,
)

CASES = json.loads((Path(__file__).parents[1] / "tests/cases/high-dimensions.json").read_text())
EXERCISE = ".#..#### .#.#...# #..#.#.# ###..##. ..##...# ..##.### #.....#. ..##..##"
Rows = Iterator[tuple[object, ...]]


def run() -> None:
    table("Known populations", ["Cases", "All match", "Stepping, s"], _known_populations())
    table(
        "Generation 6, whole process with an empty cache",
        ["Seed", "Dimensions", "Seconds", "× `import numpy`"],
        _generation_six(),
    )
    table(
        "Later generations of the exercise's 8×8 seed",
        ["Dimensions", "Generation", "Stepping, s", "× `import numpy`", "Peak MB"],
        _later_generations(),
    )
    table(
        "The glider in 4-D to generation 100, against the dense engine",
        ["Threads", "Symmetric, s", "Dense, s", "Times as fast", "MB", "Dense MB", "Share"],
        _against_dense(),
    )
    table(
        "Ctrl-C in an endless run", ["Dimensions", "Pressed after, s", "Exit, s later"], _ctrl_c()
    )


def _known_populations() -> Rows:
    seconds = 0.0
    for case in CASES:
        universe = Universe(case["text"], dimensions=case["dimensions"], rule=case["rule"])
        universe.step(case["generations"])
        agree(str(case), universe.population, int(case["population"]))
        seconds += universe._stepper.seconds
    yield len(CASES), "yes", f"{seconds:.2f}"


def _generation_six() -> Rows:
    soups = [_picture(Pattern.random((8, 8), 0.2 + seed % 4 / 10, seed)) for seed in range(24)]
    slowest = max(soups, key=lambda soup: timed(lambda: formula(soup, 6)))
    for name, seed in (("The exercise's 8×8", EXERCISE), ("Slowest of 24 random 8×8", slowest)):
        expected = formula(seed, 6)
        for dimensions in (10, 40, 1000):
            with tempfile.TemporaryDirectory() as cache:
                command = (*HYPERLIFE, "run", seed, "-d", dimensions, "-n", 6)
                result, yardstick = beside_numpy_import(*command, env={"XDG_CACHE_HOME": cache})
                agree("The cache", list(Path(cache).rglob("*.kernel")), [])
            agree(name, int(result.stdout.split()[-1]), expected.population(dimensions))
            yield name, dimensions, f"{result.seconds:.3f}", f"{result.seconds / yardstick:.1f}"


def _later_generations() -> Rows:
    for dimensions, generations in ((20, 8), (1000, 9), (10, 14), (6, 30)):
        figures, megabytes = _run(EXERCISE, dimensions, generations)
        if dimensions == 20:
            agree("Generation 8", figures["population"], formula(EXERCISE, 8).population(20))
        seconds = figures["seconds"]
        yield dimensions, generations, f"{seconds:.2f}", _in_imports(seconds), f"{megabytes:.0f}"


def _against_dense() -> Rows:
    for threads in (1, 2):
        seconds, megabytes = [], []
        for engine in ("symmetric", "dense"):
            runs = [_run("glider", 4, 100, "--engine", engine, "--threads", threads) for _ in "12"]
            agree(engine, {figures["population"] for figures, _ in runs}, {84_128_720})
            seconds.append(min(figures["seconds"] for figures, _ in runs))
            megabytes.append(runs[-1][1])
        yield (
            threads,
            *(f"{figure:.2f}" for figure in seconds),
            f"{seconds[1] / seconds[0]:.1f}",
            *(f"{figure:.0f}" for figure in megabytes),
            f"{megabytes[0] / megabytes[1]:.0%}",
        )


def _ctrl_c() -> Rows:
    for dimensions, wait in ((40, 2), (40, 8), (4, 4)):
        command = [*HYPERLIFE, "run", "glider", "-d", str(dimensions), "-n", "1000"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            time.sleep(wait)
            child.send_signal(signal.SIGINT)
            seconds = timed(child.communicate)
        agree("The exit status", child.returncode, 130)
        yield dimensions, wait, f"{seconds:.2f}"


def _run(seed: str, dimensions: int, generations: int, *options: object) -> tuple[dict, float]:
    """What `--json` says, and the whole process's peak memory."""
    result = process(
        *HYPERLIFE, "run", seed, "-d", dimensions, "-n", generations, "--json", *options
    )
    return json.loads(result.stdout), result.peak_megabytes


def _picture(pattern: Pattern) -> str:
    rows = pattern.to_array([range(8), range(8)])
    return " ".join("".join(".#"[cell] for cell in row) for row in rows)


def _in_imports(seconds: float) -> str:
    return f"{seconds / fastest_process(sys.executable, '-c', 'import numpy').seconds:.1f}"
