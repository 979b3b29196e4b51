"""Many boards and many rules in one call, on one thread, against NumPy.

Each processor gets a process of its own, since kernels are compiled for one.
"""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from .baseline import numpy_batch, numpy_history, numpy_rule, soup, survey_rules
from .harness import agree, in_turns, process, table
from .workloads import AVX2

TORI, RULES, ALL_RULES = 100_000, 1000, 2**17
TURNS, CALLS = 3, 1000
SAMPLE = 40  # NumPy takes as long over any rule, so it runs so many and its time is scaled up


class Run(NamedTuple):
    seconds: float
    digest: str


def once(work: Callable[[], Any], every: int = 1) -> Run:
    """Only a digest is kept. Memory that no process has touched yet can cost more than the work."""
    started = perf_counter()
    result = work()
    seconds = perf_counter() - started
    return Run(seconds, sha256(np.ascontiguousarray(result[::every])).hexdigest())


def tori(generations: int) -> tuple[float, float]:
    from hyperlife import evolve

    boards = np.concatenate([soup(f"tori {n}", (TORI // 10, 32, 32)) for n in range(10)])
    share = 1 + generations // 11  # of a long run, NumPy gets a tenth of the boards
    ours, peer = in_turns(
        partial(once, partial(evolve, boards, generations, edges="wrap", threads=1), share),
        partial(once, partial(numpy_batch, boards[::share].copy(), generations)),
        turns=TURNS,
    )
    agree("evolve", ours.digest, peer.digest)
    return ours.seconds, peer.seconds * share


def random_rules(dimensions: int, side: int, generations: int) -> tuple[float, float]:
    """The time includes reading each rule from its text."""
    from hyperlife import Rule, evolve

    board, counts = soup("rules", (side,) * dimensions), survey_rules("rules", RULES, dimensions)
    boards = np.repeat(board[None], RULES, axis=0)
    texts = [str(Rule.from_counts(*each)) for each in counts]
    share = RULES // SAMPLE
    ours, peer = in_turns(
        partial(
            once, partial(evolve, boards, generations, rule=texts, edges="wrap", threads=1), share
        ),
        partial(once, lambda: [numpy_rule(board, *each, generations) for each in counts[::share]]),
        turns=TURNS,
    )
    agree("evolve", ours.digest, peer.digest)
    return ours.seconds, peer.seconds * share


def every_rule() -> tuple[float, float]:
    """NumPy only steps. The survey also steps as far again, to find each period."""
    from hyperlife import Rule, survey

    settings: dict[str, Any] = {"soups": 1, "size": 64, "generations": 200, "threads": 1}
    sample = survey(random=SAMPLE, **settings)
    (board,), rules = sample.soups, [Rule(row.rule) for row in sample]
    counts = [(list(rule.birth), list(rule.survival)) for rule in rules]

    def densities() -> list[float]:
        return [numpy_rule(board, *each, 200).mean() for each in counts]

    (peer,) = in_turns(partial(once, densities), turns=TURNS)
    started = perf_counter()
    found = survey(all=True, **settings)
    seconds = perf_counter() - started
    density = {row.rule: row.density for row in found}
    agree("The number of rules", len(density), ALL_RULES)
    agree("survey", [density[row.rule] for row in sample], densities())
    return seconds, peer.seconds * ALL_RULES / SAMPLE


def trajectories() -> tuple[float, float]:
    from hyperlife import evolve

    boards = soup("trajectories", (2000, 32, 32))
    ours, peer = in_turns(
        partial(once, partial(evolve, boards, 100, edges="wrap", history=True, threads=1)),
        partial(once, partial(numpy_history, boards, 100)),
        turns=TURNS,
    )
    agree("evolve", ours.digest, peer.digest)
    return ours.seconds, peer.seconds


def small_calls() -> tuple[float, float]:
    from hyperlife import evolve

    boards = soup("small calls", (64, 32, 32))

    def repeated(step: Callable[..., np.ndarray]) -> np.ndarray:
        for _ in range(CALLS):
            after = step(boards, 1)
        return after

    ours, peer = in_turns(
        partial(once, partial(repeated, partial(evolve, edges="wrap"))),
        partial(once, partial(repeated, numpy_batch)),
        turns=TURNS,
    )
    agree("evolve", ours.digest, peer.digest)
    return ours.seconds, peer.seconds


JOBS: dict[str, Callable[[], tuple[float, float]]] = {
    "1,000 calls on 64 tori of 32², 1 generation": small_calls,
    "100,000 tori of 32², 1 generation": partial(tori, 1),
    "100,000 tori of 32², 10 generations": partial(tori, 10),
    "100,000 tori of 32², 100 generations": partial(tori, 100),
    "The history of 2,000 tori of 32², 100 generations": trajectories,
    "1,000 rules on 64², 200 generations": partial(random_rules, 2, 64, 200),
    "1,000 rules on 32³, 100 generations": partial(random_rules, 3, 32, 100),
    "A survey of 131,072 rules on 64², 200 generations": every_rule,
}


def measured() -> dict[str, tuple[float, float]]:
    from hyperlife import evolve

    for rule, shape in (("B3/S23", (64, 64)), ("B36/S23", (64, 64)), ("B5/S45", (16, 16, 16))):
        evolve(np.zeros((512, *shape), np.uint8), 1000, rule=rule)  # long enough to compile for
    return {name: job() for name, job in JOBS.items()}


def rows() -> Iterator[tuple[object, ...]]:
    runs = [process(sys.executable, "-m", __name__, env=env) for env in ({}, AVX2)]
    here, avx2 = (json.loads(run.stdout) for run in runs)
    for name in JOBS:
        figures = [
            text
            for ours, peer in (here[name], avx2[name])
            for text in (f"{peer:,.3f}", f"{ours:.3f}", f"{peer / ours:.1f}×")
        ]
        yield name, *figures


def run() -> None:
    header = ("Job", "NumPy, s", "hyperlife, s", "Ahead by", "NumPy, s", "On AVX2, s", "Ahead by")
    table("Batches, on one thread", header, rows())


if __name__ == "__main__":
    print(json.dumps(measured()))
