"""Other rules on the infinite plane, beside bgolly's fastest algorithm for each, and lifelib."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .harness import in_turns, table
from .plane import lifelib
from .workloads import AVX2, golly_on, run_once, workloads

TURNS = 3
LIFELIB_RULES = {"345/2/4": "g4b2s345"}


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    """A rule's own kernels are compiled first, as they are once it has been run for long."""
    for workload in workloads("rule-plane"):
        ours = [partial(run_once, workload, specialised=True, env=env) for env in (None, AVX2)]
        for work in ours:
            work(give_up=0)
        auto, narrow, golly = in_turns(*ours, partial(golly_on, workload, 1), turns=TURNS)
        lead = ""
        if rule := LIFELIB_RULES.get(workload.rule):
            seconds = lifelib(workload.file(folder), workload, auto.seconds, rule)
            lead = f"{seconds / auto.seconds:.1f}×"
        yield (
            *(workload.name, f"{auto.seconds:.4f} s", workload.algorithm),
            *(f"{golly.seconds / run.seconds:.1f}×" for run in (auto, narrow)),
            *(f"{workload.target:g}×", lead),
        )


def run() -> None:
    header = ("Workload", "hyperlife", "Algorithm", "bgolly", "With AVX2", "Target", "lifelib")
    with tempfile.TemporaryDirectory() as folder:
        table("Other rules on the plane", header, rows(Path(folder)))
