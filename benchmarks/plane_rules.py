"""Other rules on the infinite plane, beside bgolly's fastest algorithm for each, and lifelib."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .harness import table
from .plane import lifelib
from .workloads import AVX2, golly_on, run_once, workloads

TURNS = 3
LIFELIB_RULES = {"345/2/4": "g4b2s345"}


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    """A rule's own kernels are compiled first, as they are once it has been run for long.

    A ratio is the median of the turns: bgolly's time is a difference, so its least may be noise.
    """
    for workload in workloads("rule-plane"):
        ours = [partial(run_once, workload, specialised=True, env=env) for env in (None, AVX2)]
        for work in ours:
            work(give_up=0)
        works = (*ours, partial(golly_on, workload, 1))
        auto, narrow, golly = np.transpose(
            [[work().seconds for work in works] for _ in range(TURNS)]
        )
        lead = ""
        if rule := LIFELIB_RULES.get(workload.rule):
            lead = f"{lifelib(workload.file(folder), workload, min(auto), rule) / min(auto):.1f}×"
        yield (
            *(workload.name, f"{min(auto):.4f} s", workload.algorithm),
            *(f"{np.median(golly / seconds):.1f}×" for seconds in (auto, narrow)),
            lead,
        )


def run() -> None:
    header = ("Workload", "hyperlife", "Algorithm", "bgolly", "With AVX2", "lifelib")
    with tempfile.TemporaryDirectory() as folder:
        table("Other rules on the plane", header, rows(Path(folder)))
