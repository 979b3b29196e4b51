"""Big tori, beside tuned NumPy, SciPy, JAX and Golly."""

import sys
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from hyperlife import Universe

from .baseline import numpy_torus
from .harness import agree, process, table, timed
from .workloads import AVX2, Workload, golly_on, ours, workloads

TRIES = 3  # for us and for every peer
SECONDS_A_PEER = 0.5  # a peer whose try would take longer runs fewer generations

Peer = Callable[[np.ndarray, int], np.ndarray]


def scipy_torus(board: np.ndarray, generations: int) -> np.ndarray:
    from scipy.ndimage import correlate1d

    for _ in range(generations):
        sums = board
        for axis in range(board.ndim):
            sums = correlate1d(sums, [1, 1, 1], axis, mode="wrap")
        board = ((sums - board | board) == 3).view(np.uint8)
    return board


@cache
def _jax_program() -> Callable:
    import jax
    import jax.numpy as jnp

    def step(_: int, board: jax.Array) -> jax.Array:
        sums = board
        for axis in range(board.ndim):
            sums = sums + jnp.roll(sums, 1, axis) + jnp.roll(sums, -1, axis)
        return ((sums - board | board) == 3).astype(jnp.uint8)

    return jax.jit(lambda board, generations: jax.lax.fori_loop(0, generations, step, board))


def jax_torus(board: np.ndarray, generations: int) -> np.ndarray:
    return np.asarray(_jax_program()(board, generations))


def beside(peer: Peer, workload: Workload, seconds: float) -> str:
    board = workload.array()
    peer(board, 1)  # JAX compiles here
    pace = timed(lambda: peer(board, 2)) / 2
    generations = min(workload.generations, max(2, int(SECONDS_A_PEER / pace)))
    found = []
    theirs = min(timed(lambda: found.append(peer(board, generations))) for _ in range(TRIES))
    universe = workload.universe()
    universe.step(generations)
    same = np.array_equal(universe.pattern.to_array(tuple(map(range, universe.size))), found[0])
    agree(f"Comparing with {peer.__name__}", same, True)
    mark = "" if generations == workload.generations else f" ({generations} generations)"
    return f"{theirs / generations * workload.generations / seconds:,.0f}×{mark}"


def beside_golly(workload: Workload, seconds: float) -> str:
    if len(workload.soup["shape"]) > 2:
        return "2-D only"
    return f"{golly_on(workload, TRIES).seconds / seconds:,.0f}×"


def peer_rows() -> Iterator[tuple[object, ...]]:
    for workload in workloads("board"):
        runs = ours(
            workload, {}, {"engine": "dense"}, {"env": AVX2, "specialised": True}, turns=TRIES
        )
        seconds, dense, avx2 = (run.seconds for run in runs)
        rate = np.prod(workload.soup["shape"]) * workload.generations / seconds / 1e9
        peers = (beside(peer, workload, seconds) for peer in (numpy_torus, scipy_torus, jax_torus))
        yield (
            *(workload.name, f"{seconds:.4f} s", f"{rate:.0f}", f"{seconds / dense:.2f}"),
            f"{avx2:.4f} s",
            *(*peers, beside_golly(workload, seconds)),
        )


def variant_rows() -> Iterator[tuple[object, ...]]:
    (workload,) = (each for each in workloads("board") if each.name == "torus-4096")
    rules = ("B36/S23", "B3678/S34678")
    variants = ({}, {"threads": 2}, *({"rule": rule, "specialised": True} for rule in rules))
    runs = ours(workload, *({"engine": "dense", **each} for each in variants), turns=5)
    life, two, *others = (run.seconds for run in runs)
    yield "Two threads", f"{two:.4f} s", f"{life / two:.2f}× as fast as one"
    for rule, seconds in zip(rules, others, strict=True):
        check = [Universe(workload.array()[:99, :99], rule=rule, edges="wrap", engine=engine)
                 for engine in ("dense", "sparse")]  # fmt: skip
        agree(rule, *(universe.populations(20) for universe in check))
        yield rule, f"{seconds:.4f} s", f"{seconds / life:.2f}× Life's time"


def memory_rows() -> Iterator[tuple[object, ...]]:
    side = 32768
    program = (
        "from hyperlife import Pattern, Universe\n"
        f"soup = Pattern.random(({side}, {side}), seed=1)\n"
        f"universe = Universe(soup, size=({side}, {side}), edges='wrap')\n"
        "universe.step(100)\n"
        "print(universe.pattern.population)"
    )
    done = process(sys.executable, "-c", program)
    three_bits = 3 * side**2 / 8e6
    yield (
        f"{side}², 100 generations, the soup kept",
        f"{done.seconds:.1f} s",
        f"{done.peak_megabytes:.0f} MB: 3 bits a cell + {done.peak_megabytes - three_bits:.0f} MB",
    )


def run() -> None:
    header = ("Workload", "hyperlife", "G cells/s", "auto / dense", "With AVX2 alone")
    table("Boards", (*header, "Tuned NumPy", "SciPy", "JAX", "QuickLife"), peer_rows())
    table("Threads and rules, on torus-4096", ("Variant", "Stepping", "Ratio"), variant_rows())
    table("Memory", ("Board", "Whole process", "Peak"), memory_rows())
