"""HashLife on two threads, on eight that share one core, and an estimate for more cores.

The estimate comes from replaying each jump over the finished store. *Work* counts the results that
the jump had to work out. *Span* is the longest chain of them, where the nodes of one round run side
by side from the level at which threads claim them. A greedy schedule on P cores takes at most
work / P + span. That leaves out waits for memory, and for other cores' caches.
"""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np

from hyperlife._api.universe import inside
from hyperlife._compiler import link
from hyperlife._compiler.backend import object_code
from hyperlife._compiler.language import Array, Record, inline, kernel, runtime
from hyperlife._compiler.records import dtype_of
from hyperlife._engines.hashlife.engine import HashLifeEngine
from hyperlife._engines.hashlife.geometry_kernel import (
    first_middles,
    first_round,
    padded,
    second_round,
)
from hyperlife._engines.hashlife.jumps import SHARED_LEVELS
from hyperlife._engines.hashlife.kernel import frame_of
from hyperlife._engines.hashlife.records import BUSY, Frame, Worker

from .harness import agree, table
from .workloads import Workload, ours, workloads

NAMES = ("twinprimes", "jagged", "metacatacryst")


class Finish(Record):
    step: int  # 1 + the step that the result is for, or 0
    time: int


class Replay(Record):
    finishes: Array[Finish]  # two for each node, as it has results
    work: int


@inline
def replay_round(
    worker: Worker, replay: Replay, frame: Frame, places: range, level: int, start: int
) -> int:
    end, is_shared = start, level >= worker.form.leaf_level + SHARED_LEVELS[1]
    for place in range(places.start, runtime(places.stop)):
        node = frame.nodes[place]
        end = max(end, finish_time(worker, replay, node, level, start if is_shared else end))
        frame.results[place] = (
            worker.arena.nodes[node].results[worker.arena.step < level - 2] & BUSY
        )
    return end


@kernel
def finish_time(worker: Worker, replay: Replay, node: int, level: int, start: int) -> int:
    is_short = worker.arena.step < level - 2
    finish, step = replay.finishes[2 * node + is_short], 1 + min(worker.arena.step, level - 2)
    if not node or finish.step == step:
        return max(start, finish.time)
    replay.work += 1
    end, frame = start + 1, frame_of(worker, level, 0)
    if level > worker.form.leaf_level + 1:
        if is_short:
            first_middles(worker, node, level, frame.results)
        else:
            first_round(worker, node, frame.nodes)
            end = replay_round(worker, replay, frame, range(9), level - 1, end)
        second_round(worker, frame.results, frame.nodes[9:])
        end = replay_round(worker, replay, frame, range(9, 13), level - 1, end)
    finish.step, finish.time = step, end
    return end


@kernel
def replay_jump(
    worker: Worker, replay: Replay, node: int, level: int, last_level: int, start: int
) -> int:
    for _ in range(level, last_level + 1):
        node = padded(worker, node)
    return finish_time(worker, replay, node, last_level + 1, start)


def work_and_span(workload: Workload) -> tuple[int, int]:
    own = inside(workload.universe(threads=1))
    engine = HashLifeEngine(own.stepper.cells(), own.settings)
    engine._streams = None
    replay, span = Replay(finishes=np.zeros(2**25, dtype_of(Finish))), 0
    run = link(object_code([replay_jump], engine._rule.form))["replay_jump"]
    while (before := engine._now).elapsed < workload.generations:
        engine.advance(engine._next_length(workload.generations - before.elapsed))
        while engine.elapsed == before.elapsed:
            engine.advance(engine._next_length(workload.generations - before.elapsed))
        (worker,) = before.store.workers(1, 0)
        span = run(worker, replay, before.node, before.level, engine._now.level, span)
    agree(workload.name, (engine.population(), before.store.collections), (workload.population, 0))
    return replay.work, span


def processor_seconds(workload: Workload, threads: int) -> float:
    """With every thread on one core."""
    cores, universe = os.sched_getaffinity(0), workload.universe(threads=threads, engine="hashlife")
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), {min(cores)})
    started = time.process_time()
    # The ordinary pool has no more threads than the machine has cores.
    with ThreadPoolExecutor(threads) as pool, patch("hyperlife._base.threads._pool", lambda: pool):
        universe.step(workload.generations)
    seconds = time.process_time() - started
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)
    agree(workload.name, universe.population, workload.population)
    return seconds


def rows() -> Iterator[tuple[object, ...]]:
    gains = []
    for workload in (each for each in workloads("jump") if each.name in NAMES):
        one, two = ours(workload, {"threads": 1}, {"threads": 2}, turns=3)
        gains.append(one.seconds / two.seconds)
        work, span = work_and_span(workload)
        crowded = processor_seconds(workload, 8) / processor_seconds(workload, 1)
        yield (
            *(workload.name, f"{one.seconds:.2f} s", f"{two.seconds:.2f} s", f"{gains[-1]:.2f}×"),
            *(f"{crowded:.2f}×", f"{work:,}", f"{span:,}"),
            *(f"{work / (work / cores + span):.1f}×" for cores in (8, 32)),
        )
    yield "Geometric mean", "", "", f"{geometric_mean(gains):.2f}×", *[""] * 5


def run() -> None:
    measured = ("Workload", "One thread", "Two", "Gain", "Processor time of eight on one core")
    header = (*measured, "Work", "Span", "Estimate for 8 cores", "For 32")
    table("HashLife on threads", header, rows())
