"""Other rules on boards: beside bgolly, beside our own Life, and a loop over new rules."""

from collections.abc import Iterator
from functools import partial
from itertools import starmap

import numpy as np

from hyperlife import Rule, Universe
from hyperlife._api.universe import inside

from .baseline import block_sums, numpy_rule, soup, survey_rules, wrap_margin
from .harness import agree, in_turns, table, timed
from .workloads import AVX2, Stepping, Workload, golly_on, ours, specialised, workloads

TRIES = 3  # for us and for every peer
NUMPY_GENERATIONS = 4


def numpy_445(board: np.ndarray, generations: int) -> np.ndarray:
    """4/4/5/M on a torus, tuned as `numpy_torus` is."""
    padded = np.pad(board, 1, mode="wrap")
    cells = padded.reshape(-1)
    alive, first, second = (np.zeros_like(cells) for _ in range(3))
    for _ in range(generations):
        np.equal(cells, 1, out=alive.view(bool))
        sums = block_sums(alive, padded.strides, first, second)
        spare = second if sums is first else first
        sums -= alive
        np.equal(sums, 4, out=sums.view(bool))
        # A dead cell adds one if it has four neighbours, a live one if not, and all others always.
        sums ^= alive
        sums |= np.greater(cells, 1, out=spare.view(bool)).view(np.uint8)
        cells += sums
        cells *= np.not_equal(cells, 5, out=spare.view(bool)).view(np.uint8)
        wrap_margin(padded, range(board.ndim))
    return padded[(slice(1, -1),) * board.ndim]


def numpy_von_neumann(board: np.ndarray, generations: int) -> np.ndarray:
    """B3/S23V on a torus, tuned as `numpy_torus` is."""
    padded = np.pad(board, 1, mode="wrap")
    cells = padded.reshape(-1)
    sums, edge = np.zeros_like(cells), padded.strides[0]
    inner = sums[edge:-edge]
    for _ in range(generations):
        np.add(cells[: -2 * edge], cells[2 * edge :], out=inner)
        for stride in padded.strides[1:]:
            inner += cells[edge - stride : -edge - stride]
            inner += cells[edge + stride : -edge + stride]
        sums |= cells
        np.equal(sums, 3, out=cells.view(bool))
        wrap_margin(padded, range(board.ndim))
    return padded[(slice(1, -1),) * board.ndim]


# The board, the rule, the most times Life's time that it should take, and a peer.
BESIDE_LIFE = (
    ("torus-1024", "B2/S34H", None),
    ("torus-1024", "B13/S013V", None),
    ("torus-256x3-and3", "4/4/5/M", numpy_445),
    ("torus-48x4-and5", "B3/S23V", numpy_von_neumann),
)


def _stepping(universe: Universe, generations: int) -> float:
    universe.step(generations)
    return inside(universe).stepper.seconds  # which leaves out loading and compiling kernels


def _tried(workload: Workload, rule: str, how: bool) -> Stepping:
    universe = specialised(workload.universe(rule=rule, threads=1), how)
    return Stepping(_stepping(universe, workload.generations), 0)


def golly_rows(chosen: list[Workload]) -> Iterator[tuple[object, ...]]:
    for workload in chosen:
        variants = ({"specialised": True}, {"specialised": True, "env": AVX2})
        runs = ours(workload, *variants, turns=TRIES)
        if workload.algorithm != "Larger than Life":
            runs += ours(workload, {"specialised": False}, turns=TRIES)
        theirs = golly_on(workload, TRIES).seconds
        ratios = [*(f"{theirs / run.seconds:,.1f}×" for run in runs), ""][:3]
        yield workload.name, f"{runs[0].seconds:.4f} s", *ratios


def life_rows() -> Iterator[tuple[object, ...]]:
    boards = {workload.name: workload for workload in workloads("board")}
    for name, rule, peer in BESIDE_LIFE:
        workload = boards[name]
        ways = (("B3/S23", True), (rule, True), (rule, False))
        runs = in_turns(*(partial(_tried, workload, *way) for way in ways), turns=TRIES)
        life, own, as_data = (run.seconds for run in runs)
        board, beside = workload.array(), ""
        if peer:
            expected = peer(board, NUMPY_GENERATIONS)
            theirs = min(timed(partial(peer, board, NUMPY_GENERATIONS)) for _ in range(TRIES))
            beside = f"{theirs / NUMPY_GENERATIONS * workload.generations / own:,.0f}×"
        else:
            general = workload.universe(rule=rule, engine="general")
            general.step(NUMPY_GENERATIONS)
            expected = general.to_array()
        for how in (True, False):
            universe = specialised(workload.universe(rule=rule, engine="dense"), how)
            universe.step(NUMPY_GENERATIONS)
            agree(rule, np.array_equal(universe.to_array(), expected), True)
        ratios = (f"{seconds / life:.2f}×" for seconds in (own, as_data))
        yield f"{rule} on {name}", f"{own:.4f} s", *ratios, beside


def new_rule_rows() -> Iterator[tuple[object, ...]]:
    for shape, generations, count in (((64, 64), 200, 100), ((32, 32, 32), 100, 40)):
        board, seconds = soup("new-rules", shape), {"ours": [], "numpy": []}

        def with_universe(birth, survival, board=board, generations=generations) -> np.ndarray:
            rule = Rule.from_counts(birth, survival)
            universe = Universe(board, rule=rule, edges="wrap", threads=1)
            universe.step(generations)
            return universe.to_array()

        # The one kernel for the neighbourhood may be cached. No rule is met twice.
        Universe(board, rule="B1/S1", edges="wrap", engine="dense").step()
        for turn in range(TRIES):
            rules, found = survey_rules(f"new-rules-{turn}", count, len(shape)), {}
            numpy = partial(numpy_rule, board, generations=generations)
            for name, step in (("ours", with_universe), ("numpy", numpy)):
                found[name] = results = []
                seconds[name].append(timed(partial(results.extend, starmap(step, rules))))
            agree("New rules", np.array_equal(found["ours"], found["numpy"]), True)
        own, theirs = (min(each) / count for each in seconds.values())
        job = f"{'×'.join(map(str, shape))}, {generations} generations"
        yield job, f"{own * 1e3:.2f} ms", f"{theirs / own:.1f}×"


def run() -> None:
    header = ("Workload", "hyperlife", "Beside bgolly", "With AVX2 alone", "Rule as data")
    table("Other rules on boards", header, golly_rows(workloads("rule-board")))
    header = ("Workload", "hyperlife", "Life's time", "Rule as data", "Tuned NumPy")
    table("Beside our own Life", header, life_rows())
    header = ("Each under a new rule", "hyperlife", "numpy_rule")
    table("A loop of universes", header, new_rule_rows())
