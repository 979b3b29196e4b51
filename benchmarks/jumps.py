"""Long jumps of Life on the infinite plane, beside Golly's HashLife and lifelib."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from .harness import table
from .plane import best_golly, lead, lifelib, our_figures
from .workloads import run_once, workloads


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    leads = []
    for workload in workloads("jump"):
        path, (auto, share, narrow) = workload.file(folder), our_figures(workload)
        hashlife = best_golly(path, "HashLife", workload, auto.seconds)
        peers = hashlife.seconds, lifelib(path, workload, auto.seconds)
        leads.append(min(peers) / auto.seconds)
        yield (
            *(workload.name, f"{auto.seconds:.4f} s", narrow, share),
            *(lead(seconds, auto.seconds) for seconds in peers),
            f"{auto.peak_megabytes:.0f} MB / {hashlife.peak_megabytes:.0f} MB",
        )
        if workload.name == "unlimited-novelty":
            for limit in ("150MB", "30MB"):
                cramped = run_once(workload, max_memory=limit)
                seconds, peak = f"{cramped.seconds:.4f} s", f"{cramped.peak_megabytes:.0f} MB"
                yield f"the same, `--max-memory {limit}`", seconds, *[""] * 4, peak
    mean = f"{geometric_mean(leads):.1f}×"
    yield "Geometric mean, against the faster peer", "", "", "", mean, "", ""


def run() -> None:
    ours = ("Workload", "hyperlife", "AVX2", "auto / our best")
    with tempfile.TemporaryDirectory() as folder:
        header = (*ours, "HashLife", "lifelib", "Peak memory, ours / Golly's")
        table("Jumps", header, rows(Path(folder)))
