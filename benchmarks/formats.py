"""Loading large files beside bgolly, and what hostile ones cost."""

import gzip
import io
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hyperlife import Pattern, Universe, load

from .harness import HYPERLIFE, Process, agree, fastest_process, process, table, timed

SOUP_SIDE = 5130  # half alive, this makes 20 MB of RLE
ASH_SIDE = 16_500  # and so does this, at the density of what a soup leaves
STATES_SIDE = 2000


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table(
            "Loading RLE, whole process",
            ("File", "MB", "hyperlife, s", "bgolly, s", "Ratio", "hyperlife, peak MB"),
            _beside_bgolly(folder),
        )
        table(
            "Every format, in one process: a 2000x2000 soup",
            ("Format", "MB", "Save, s", "Load, s", "Load, ns a live cell"),
            _every_format(folder),
        )
        table("Hostile files, whole process", ("File", "Outcome", "s", "Peak MB"), _hostile(folder))


def _info(path: Path, runs: int) -> Process:
    return fastest_process(*HYPERLIFE, "info", "--json", path, runs=runs)


def _beside_bgolly(folder: Path) -> Iterator[tuple[object, ...]]:
    soup, ash, tall = (folder / f"{name}.rle" for name in ("soup", "ash", "soup-ten-times"))
    Universe(Pattern.random((SOUP_SIDE, SOUP_SIDE), seed=1)).save(soup)
    Universe(Pattern.random((ASH_SIDE, ASH_SIDE), 0.02, seed=1)).save(ash)
    body = soup.read_text().partition("\n")[2].rstrip("!\n")
    header = f"x = {SOUP_SIDE}, y = {10 * SOUP_SIDE}, rule = B3/S23\n"
    tall.write_text(header + "$\n".join([body] * 10) + "!\n")
    states = folder / "four-states.rle"
    field = np.random.default_rng(1).integers(0, 4, (STATES_SIDE, STATES_SIDE), np.uint8)
    Universe(field, rule="Star Wars").save(states)
    for path, runs in ((soup, 3), (ash, 3), (tall, 1), (states, 1)):
        ours = _info(path, runs)
        algorithm = "Generations" if path == states else "QuickLife"
        theirs = fastest_process("bgolly", "-a", algorithm, "-m", 0, path, runs=runs)
        population = int(re.findall(r"^0: ([0-9,]+)", theirs.stdout, re.M)[0].replace(",", ""))
        agree(path.name, json.loads(ours.stdout)["population"], population)
        yield (
            path.stem,
            f"{path.stat().st_size / 1e6:.0f}",
            f"{ours.seconds:.2f}",
            f"{theirs.seconds:.2f}",
            f"{ours.seconds / theirs.seconds:.2f}",
            f"{ours.peak_megabytes:.0f}",
        )


def _every_format(folder: Path) -> Iterator[tuple[object, ...]]:
    soup = Universe(Pattern.random((2000, 2000), seed=1))
    path = folder / "soup"
    for name in ("rle", "macrocell", "cells", "life105", "life106", "csv", "npy", "hyperlife"):
        saving = timed(lambda name=name: soup.save(path, name))
        agree(name, load(path).pattern == soup.pattern, True)
        loading = timed(lambda: load(path))
        megabytes = path.stat().st_size / 1e6
        each = loading / soup.population * 1e9
        yield name, f"{megabytes:.1f}", f"{saving:.3f}", f"{loading:.3f}", f"{each:.0f}"


def _hostile(folder: Path) -> Iterator[tuple[object, ...]]:
    megabyte = gzip.compress(b"b" * 2**20)
    array = io.BytesIO()
    header = {"descr": "|u1", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(array, header)
    files = (
        ("`999999999999o!`", b"999999999999o!", 2),
        ("RLE with a lying header", b"x = 999999999999, y = 999999999999\nbo$2bo$3o!", 0),
        (".npy with a lying header", array.getvalue(), 2),
        ("gzip bomb of 900 MiB", megabyte * 900, 2),
        ("gzip bomb of 10 GiB", megabyte * 10 * 2**10, 2),
    )
    for name, data, status in files:
        (folder / "hostile").write_bytes(data)
        result = process(*HYPERLIFE, "info", folder / "hostile", status=status)
        outcome = "refused" if status else "read"
        yield name, outcome, f"{result.seconds:.2f}", f"{result.peak_megabytes:.0f}"
