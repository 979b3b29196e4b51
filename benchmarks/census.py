"""The census against lifelib, on one thread and two, in more dimensions, and on Dask."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import psutil

from hyperlife import Pattern, Rule, Universe, census, identify
from hyperlife._analysis.census.batch import run_batch
from hyperlife._analysis.census.results import Results, Tally
from hyperlife._analysis.settler import MODULE
from hyperlife._analysis.workers import DaskWorkers, in_order
from hyperlife._rules import transition_of
from hyperlife._stencils.choice import rule_kernels

from .harness import HYPERLIFE, Process, agree, in_turns, process, table

SEED = 1
SYMMETRIC_SOUPS = 100_000
OBJECTS = Path(__file__).parent.parent / "tests" / "cases" / "soup-objects.json"
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
LIFELIB = """
import json, sys, time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(memory=4000, n_layers=1)
patterns = [tree.pattern(line.strip()) for line in open(sys.argv[1])]
"""
NAME_THEM = "print(json.dumps([pattern.apgcode for pattern in patterns]))"
ADVANCE_THEM = """
started = time.perf_counter()
for pattern in patterns:
    pattern[4096]
print(json.dumps([time.perf_counter() - started, *(p[4096].population for p in patterns[:50])]))
"""


def lifelib(task: str, patterns: list[Pattern]) -> list:
    """lifelib's answers, from a process of its own."""
    with tempfile.NamedTemporaryFile("w") as file:
        for pattern in patterns:
            rows = ("".join("bo"[cell] for cell in row) for row in pattern.to_array().tolist())
            print("$".join(rows) + "!", file=file, flush=True)
        output = process(sys.executable, "-c", LIFELIB + task, file.name).stdout
    return json.loads(next(line for line in output.splitlines() if line.startswith("[")))


def codes() -> Iterator[tuple[object, ...]]:
    """Each object is found again in its soup, and given to lifelib turned and in a later phase."""
    kept = json.loads(OBJECTS.read_text())
    soups = census(0, seed=kept["seed"])._settings
    turned = []
    for code, number in kept["samples"].items():
        agree(f"Soup {number}", code in run_batch(soups, number, number + 1).counts, True)
        universe = Universe(code)
        universe.step(3)
        turned.append(universe.pattern.rotate())
        agree("identify", identify(turned[-1]).code, code)
    agree("lifelib", lifelib(NAME_THEM, turned), list(kept["samples"]))
    yield "C1", len(kept["samples"]), "all"

    found = census(SYMMETRIC_SOUPS, seed="k_abc", symmetry="D8_1").objects
    spelled = [code for code in found if code.startswith("x")]
    turned = [Pattern(code).after(3).rotate() for code in spelled]
    agree("lifelib", lifelib(NAME_THEM, turned), spelled)
    yield "D8_1", len(spelled), "all"


def command(soups: int, *flags: object) -> Process:
    return process(*HYPERLIFE, "census", "--soups", soups, "--seed", SEED, "--json", *flags)


def against_lifelib() -> Iterator[tuple[object, ...]]:
    ours = census(0, seed=SEED)
    soups = [ours.soup(number).pattern for number in range(1000)]
    # lifelib slows as its tree fills, so it gets the best of short and long runs.
    runs = [(count, *lifelib(ADVANCE_THEM, soups[:count])) for count in (300, 1000, 300, 1000)]
    peer, count = max((count / seconds, count) for count, seconds, *_ in runs)
    for number, population in enumerate(runs[0][2:]):
        universe = ours.soup(number)
        universe.step(4096)
        agree(f"Soup {number}", universe.population, population)
    yield "lifelib, advancing 4,096 generations", f"{count:,}", f"{peer:,.0f}", "1×", ""

    jobs = ((20_000, 1), (200_000, 1), (200_000, 2))
    works = (partial(command, soups, "--threads", threads) for soups, threads in jobs)
    few, one, two = in_turns(*works, turns=3)
    for count, alone in ((20_000, few), (200_000, one)):
        rate = count / alone.seconds
        memory = f"{alone.peak_megabytes:.0f} MB"
        yield "census, one thread", f"{count:,}", f"{rate:,.0f}", f"{rate / peer:.1f}×", memory
    agree("Two threads", two.stdout, one.stdout)
    rate = count / two.seconds
    ratio = f"{rate / peer:.1f}× ({one.seconds / two.seconds:.2f}× one thread)"
    yield "census, two threads", f"{count:,}", f"{rate:,.0f}", ratio, f"{two.peak_megabytes:.0f} MB"


def other_rules() -> Iterator[tuple[object, ...]]:
    for rule, dimensions, count in (
        ("daynight", 2, 50_000),
        ("4555", 3, 20_000),
        ("5766", 3, 20_000),
        ("tlife", 2, 5000),
        ("B2/S34H", 2, 20_000),
        ("2345/45/4", 2, 150),
    ):
        if dimensions == 2:  # as a long census leaves it
            rule_kernels(MODULE, (transition_of(Rule(rule)),), 2, specialised=True).loaded()
        census(1, rule=rule, dimensions=dimensions)
        flags = ("--rule", rule, "-d", dimensions, "--threads", 1)
        (run,) = in_turns(partial(command, count, *flags), turns=2)
        objects = json.loads(run.stdout)["objects"]
        ships = sum(number for code, number in objects.items() if code.startswith("xq"))
        yield rule, dimensions, f"{count:,}", f"{count / run.seconds:,.0f}", len(objects), ships


@contextmanager
def dask(*arguments: object, ready: str) -> Iterator[tuple[int, str]]:
    """A Dask process on loopback: its id, and the address that it logs once it is ready."""
    line = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as child:
        try:
            yield child.pid, next(text for text in child.stderr if ready in text).split()[-1]
        finally:
            child.kill()


def batch_costs() -> Iterator[tuple[object, ...]]:
    """Tiny batches, so that what a batch costs outweighs what idling does."""
    soups = census(0, seed=SEED)._settings
    with (
        dask("scheduler", "--port", 0, ready="Scheduler at:") as (pid, address),
        dask("worker", address, "--nthreads", 1, "--no-nanny", ready="Registered to:"),
        closing(DaskWorkers(address)) as workers,
    ):
        full = workers.start(partial(run_batch, soups, 0, 40_000))()
        workers.seconds_a_batch = 0.005
        scheduler = psutil.Process(pid)
        before = sum(scheduler.cpu_times()[:2]), process_time()
        total, batches = Tally(), 0
        for tally in in_order(workers, partial(partial, run_batch, soups), 0, 40_000):
            total.extend(tally)
            batches += 1
        at_scheduler = (sum(scheduler.cpu_times()[:2]) - before[0]) / batches
        at_client = (process_time() - before[1]) / batches
    agree("The cluster", total, full)

    with tempfile.TemporaryDirectory() as folder:
        results = Results(os.path.join(folder, "results"), soups.described())
        started = perf_counter()
        for number in range(100):
            results.total.extend(Tally(number, number + 1, full.counts, full.samples))
            results.unsaved.update(full.counts)
            results.save()
        to_commit = (perf_counter() - started) / 100
        results.close()
    for where, seconds in (
        ("scheduler", at_scheduler),
        ("client", at_client),
        ("client with a results file", at_client + to_commit),
    ):
        yield where, f"{1000 * seconds:.1f} ms", f"{DaskWorkers.seconds_a_batch / seconds:,.0f}"


def run() -> None:
    table("Object codes", ("Life soups", "Distinct objects", "Agreeing with lifelib"), codes())
    table(
        "Life soups, 16x16 at 50% (the census as a whole process)",
        ("Work", "Soups", "Soups a second", "Times lifelib", "Peak memory"),
        against_lifelib(),
    )
    table(
        "Other censuses, on one thread",
        ("Rule", "Dimensions", "Soups", "Soups a second", "Kinds", "Spaceships"),
        other_rules(),
    )
    table("What a Dask batch costs", ("Where", "A batch", "Worker threads fed"), batch_costs())
