"""A class of 300 assigned and marked, and what checking a large printout costs."""

import csv
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from hyperlife import Pattern, Universe, load

from .harness import HYPERLIFE, agree, process, table

STUDENTS = 300
CYCLES = 6
SIDE = 4700  # makes 22 MB of '#' and '.'

# What a teacher would write instead: the usual set of tuples, for the answers alone.
PLAIN_PYTHON = """
import sys
from collections import Counter
from itertools import product
steps = [step for step in product((-1, 0, 1), repeat=3) if any(step)]
for path in sys.argv[1:]:
    rows = enumerate(open(path))
    cells = {(x, y, 0) for y, row in rows for x, mark in enumerate(row) if mark == "#"}
    for _ in range(6):
        counts = Counter((x + a, y + b, z + c) for x, y, z in cells for a, b, c in steps)
        cells = {cell for cell, n in counts.items() if n == 3 or (n == 2 and cell in cells)}
    print(len(cells))
"""


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        table(
            f"A class of {STUDENTS} in 3-D, whole processes",
            ("Job", "s", "Ratio to plain Python's answers"),
            _class(Path(name)),
        )
        table(
            "Checking a large printout, whole process",
            ("Printout", "MB", "s", "Peak MB"),
            _large(Path(name)),
        )


def _answer(universe: Universe) -> str:
    universe.step(CYCLES)
    return f"Part 1: {universe.population}"


def _last_cells(universe: Universe) -> str:
    universe.step(CYCLES)
    return str(set(universe.pattern))


def _every_cycle(universe: Universe) -> str:
    lines = []
    for cycle, volume in enumerate(universe.history(CYCLES)):
        lines.append(f"Turn {cycle}")
        for z, layer in enumerate(volume):
            lines += [f"level {z}", _picture(layer)] if layer.any() else []
        lines.append(f"cube count: {volume.sum()}")
    return "\n".join(lines)


def _picture(layer: np.ndarray) -> str:
    marks = np.frombuffer(b".#", np.uint8)[layer]
    return "\n".join(row.tobytes().decode() for row in marks)


def _class(folder: Path) -> Iterator[tuple[object, ...]]:
    roster, class_set = folder / "roster.txt", folder / "class"
    roster.write_text("".join(f"student {number}\n" for number in range(STUDENTS)))
    flags = ("-d", 3, "-n", CYCLES, "--seed", "benchmark")
    process(*HYPERLIFE, "assign", roster, *flags, "-o", folder / "warm")
    assigning = process(*HYPERLIFE, "assign", roster, *flags, "-o", class_set)
    with (class_set / "key.csv").open() as stream:
        key = list(csv.DictReader(stream))
    inputs = [class_set / "inputs" / row["file"] for row in key]
    plain = process(sys.executable, "-c", PLAIN_PYTHON, *inputs)
    agree("The key", [row["answer"] for row in key], plain.stdout.split())

    def row(job: str, seconds: float) -> tuple[object, ...]:
        return job, f"{seconds:.2f}", f"{seconds / plain.seconds:.2f}"

    yield row("Plain Python: the answers only", plain.seconds)
    yield row("`assign`", assigning.seconds)
    styles: dict[str, list[Callable[[Universe], str]]] = {
        "answers": [_answer],
        "answers, sets of tuples and every cycle's layers": [_answer, _last_cells, _every_cycle],
    }
    for name, printers in styles.items():
        handed = folder / str(len(printers))
        handed.mkdir()
        expected = []
        for number, path in enumerate(inputs):
            # Every fifth program has a fault that no usual mistake explains, the slowest kind.
            universe = load(path, dimensions=3, rule="B3/S23" if number % 5 else "B3/S234")
            text = printers[number % len(printers)](universe)
            (handed / path.name).write_text(text)
            is_lucky = text == f"Part 1: {key[number]['answer']}"
            expected.append("correct" if number % 5 or is_lucky else "wrong")
        marking = process(*HYPERLIFE, "mark", class_set, handed, "-o", folder / "marks.csv")
        with (folder / "marks.csv").open() as stream:
            agree("The marks", [row["verdict"] for row in csv.DictReader(stream)], expected)
        yield row(f"`mark`, a fifth wrong: {name}", marking.seconds)


def _large(folder: Path) -> Iterator[tuple[object, ...]]:
    source, printout = folder / "source.hyperlife", folder / "printout.txt"
    for name, size in (("One picture", (SIDE, SIDE)), ("Small layers", (30, 30, 23_000))):
        soup = Pattern.random(size, seed=1)
        Universe(soup).save(source)
        layers = soup.to_array().reshape(-1, size[1], size[0])
        text = "\n".join(f"z={z}\n" * (len(size) > 2) + _picture(a) for z, a in enumerate(layers))
        wrong = text[:-1] + {"#": ".", ".": "#"}[text[-1]]
        for verdict, status, printed in (("right", 0, text), ("its last cell wrong", 1, wrong)):
            printout.write_text(printed)
            result = process(*HYPERLIFE, "check", source, printout, "-n", 0, status=status)
            figures = (len(text) / 1e6, result.seconds, result.peak_megabytes)
            yield f"{name}, {verdict}", *map("{:.1f}".format, figures)
