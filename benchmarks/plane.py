"""Chaos on the infinite plane, beside Golly's two algorithms and lifelib, and on two threads."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from .harness import agree, process, table
from .workloads import AVX2, Stepping, Workload, golly, ours, run_once, workloads

LIFELIB = """
import sys, time, lifelib
rule, path, generations, layers = sys.argv[1:]
options = {"n_layers": int(layers)} if rule == "b3s23" else {}
pattern = lifelib.load_rules(rule).lifetree(memory=4000, **options).load(path)
started = time.perf_counter()
later = pattern[int(generations)]
print(time.perf_counter() - started, later.population)
"""
# A peer whose first try is this many times slower than ours, and takes seconds, gets no other.
FAR_BEHIND = 20
HOPELESS = 50  # and one this many times slower is stopped, after ten seconds at least


def tries_for(seconds: float) -> int:
    """For us and for each peer, by how long our own run takes."""
    return 5 if seconds < 0.5 else 2


def is_far_behind(seconds: float, own: float) -> bool:
    return seconds > max(2, FAR_BEHIND * own)


def lifelib(
    path: Path, workload: Workload, own: float, rule: str = "b3s23", layers: int = 1
) -> float:
    """With -1 `layers`, it runs StreamLife."""
    times = []
    while len(times) < tries_for(own) and not (times and is_far_behind(times[0], own)):
        run = process(sys.executable, "-c", LIFELIB, rule, path, workload.generations, layers)
        seconds, population = run.stdout.split()[-2:]
        agree("lifelib", int(population), workload.population)
        times.append(float(seconds))
    return min(times)


def patience(own: float) -> float:
    return max(10, HOPELESS * own)


def seconds_within(limit: float, *command: object) -> float:
    started = perf_counter()
    try:
        subprocess.run(list(map(str, command)), capture_output=True, check=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return math.inf
    return perf_counter() - started


def lead(seconds: float, own: float) -> str:
    return f"{seconds / own:.1f}×" if seconds < math.inf else f"over {patience(own) / own:.0f}×"


def best_golly(path: Path, algorithm: str, workload: Workload, own: float) -> Stepping:
    """The best of landing on the generation in its own way, and in 16 or 256 equal steps."""
    count = workload.generations
    steps = [(), *(("-i", count // parts) for parts in (16, 256) if count % parts == 0)]
    command = ("bgolly", "-a", algorithm, "-M", 4000, "-m", count, "-q", "-q")
    seconds, step = math.inf, steps[0]
    for each in steps:
        trial = seconds_within(min(seconds, patience(own)), *command, *each, path)
        seconds, step = min((seconds, step), (trial, each))
    if seconds == math.inf:
        return Stepping(seconds, 0)
    tries = 1 if is_far_behind(seconds, own) else tries_for(own)
    stepping, population = golly(path, algorithm, count, *step, tries=tries)
    agree(f"bgolly's {algorithm}", population, workload.population)
    return stepping


def our_figures(workload: Workload) -> tuple[Stepping, str, str]:
    """`auto`; its time over that of our best engine; and its time with AVX2 alone.

    An engine that is already well behind `auto` is not waited for.
    """
    first = run_once(workload).seconds
    engines = ("tiles", "hashlife", "dense")
    trials = {name: run_once(workload, engine=name, give_up=3 * first + 0.1) for name in engines}
    close = [name for name in engines if trials[name].seconds < 3 * first + 0.01]
    variants = ({"engine": name} for name in close)
    for name in engines:  # so that `auto` finds its kernels compiled
        run_once(workload, engine=name, env=AVX2, give_up=0)
    auto, narrow, *fixed = ours(workload, {}, {"env": AVX2}, *variants, turns=tries_for(first))
    seconds, best = min((run.seconds, name) for run, name in zip(fixed, close, strict=True))
    return auto, f"{auto.seconds / seconds:.2f} ({best})", f"{narrow.seconds:.4f} s"


def chaos_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    for workload in workloads("chaos"):
        path, (auto, share, narrow) = workload.file(folder), our_figures(workload)
        own = auto.seconds
        peers = [
            best_golly(path, name, workload, own).seconds for name in ("QuickLife", "HashLife")
        ]
        ratios = (lead(seconds, own) for seconds in (*peers, lifelib(path, workload, own)))
        yield workload.name, f"{own:.4f} s", narrow, share, *ratios


def thread_rows() -> Iterator[tuple[object, ...]]:
    workload = workloads("chaos")[-1]
    for name, env in (("This processor", None), ("AVX2", AVX2)):
        one, two = ours(workload, *({"threads": count, "env": env} for count in (1, 2)))
        gain = one.seconds / two.seconds
        yield name, f"{one.seconds:.4f} s", f"{two.seconds:.4f} s", f"{gain:.2f}×"


def run() -> None:
    header = (
        "Workload",
        "hyperlife",
        "AVX2",
        "auto / our best",
        "QuickLife",
        "HashLife",
        "lifelib",
    )
    with tempfile.TemporaryDirectory() as folder:
        table("Chaos", header, chaos_rows(Path(folder)))
    table("Threads, on plane-2048", ("Kernels", "One", "Two", "Gain"), thread_rows())
