"""Chaos and jumps on the infinite plane, beside Golly's two algorithms and lifelib."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from .harness import agree, process, table
from .workloads import Stepping, Workload, golly, ours, run_once, workloads

LIFELIB = """
import sys, time, lifelib
pattern = lifelib.load_rules("b3s23").lifetree(memory=4000, n_layers=1).load(sys.argv[1])
started = time.perf_counter()
later = pattern[int(sys.argv[2])]
print(time.perf_counter() - started, later.population)
"""


def lifelib(path: Path, workload: Workload) -> float:
    runs = [process(sys.executable, "-c", LIFELIB, path, workload.generations) for _ in range(2)]
    seconds, populations = zip(*(run.stdout.split()[-2:] for run in runs), strict=True)

    agree("lifelib", int(populations[0]), workload.population)
    return min(map(float, seconds))


def best_golly(path: Path, algorithm: str, workload: Workload) -> Stepping:
    """The best of landing on the generation in its own way, and in 16 or 256 equal steps."""
    count = workload.generations
    runs = []
    for settings in [(), *(("-i", count // parts) for parts in (16, 256) if count % parts == 0)]:
        stepping, population = golly(path, algorithm, count, *settings)
        agree(f"bgolly's {algorithm}", population, workload.population)
        runs.append(stepping)
        if stepping.seconds > 15 and len(runs) == 2:  # far behind, whatever the setting
            break
    return min(runs, key=lambda run: run.seconds)


def auto_and_our_best(workload: Workload) -> tuple[Stepping, str]:
    """An engine that is already well behind `auto` is not waited for."""
    first = run_once(workload).seconds
    engines = ("tiles", "hashlife", "dense")
    trials = {name: run_once(workload, engine=name, give_up=3 * first + 0.1) for name in engines}
    close = [name for name in engines if trials[name].seconds < 3 * first + 0.01]
    variants = ({"engine": name} for name in close)
    auto, *fixed = ours(workload, {}, *variants, turns=7 if first < 0.5 else 3)
    seconds, best = min((run.seconds, name) for run, name in zip(fixed, close, strict=True))
    return auto, f"{auto.seconds / seconds:.2f} ({best})"


def chaos_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    for workload in workloads("chaos"):
        path, (auto, share) = workload.file(folder), auto_and_our_best(workload)
        peers = [best_golly(path, name, workload).seconds for name in ("QuickLife", "HashLife")]
        ratios = (f"{seconds / auto.seconds:.1f}×" for seconds in (*peers, lifelib(path, workload)))
        yield workload.name, f"{auto.seconds:.4f} s", share, *ratios


def jump_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    leads = []
    for workload in workloads("jump"):
        path, (auto, share) = workload.file(folder), auto_and_our_best(workload)
        hashlife = best_golly(path, "HashLife", workload)
        peers = hashlife.seconds, lifelib(path, workload)
        leads.append(min(peers) / auto.seconds)
        yield (
            *(workload.name, f"{auto.seconds:.4f} s", share),
            *(f"{seconds / auto.seconds:.1f}×" for seconds in peers),
            f"{auto.peak_megabytes:.0f} MB / {hashlife.peak_megabytes:.0f} MB",
        )
        if workload.name == "unlimited-novelty":
            for limit in ("150MB", "30MB"):
                cramped = run_once(workload, max_memory=limit)
                seconds, peak = f"{cramped.seconds:.4f} s", f"{cramped.peak_megabytes:.0f} MB"
                yield f"the same, `--max-memory {limit}`", seconds, "", "", "", peak
    yield "Geometric mean, against the faster peer", "", "", f"{geometric_mean(leads):.1f}×", "", ""


def run() -> None:
    header = ("Workload", "hyperlife", "auto / our best")
    with tempfile.TemporaryDirectory() as folder:
        table("Chaos", (*header, "QuickLife", "HashLife", "lifelib"), chaos_rows(Path(folder)))
        peak = "Peak memory, ours / Golly's"
        table("Jumps", (*header, "HashLife", "lifelib", peak), jump_rows(Path(folder)))
