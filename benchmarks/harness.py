"""What every benchmark shares: timing, peak memory and tables."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, TypeVar

Run = TypeVar("Run", bound=Any)  # anything with `seconds`

HYPERLIFE = (sys.executable, "-m", "hyperlife")

# Linux hands a parent's peak memory down to its child, so a small process starts the command.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - started, usage.ru_maxrss, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Process:
    seconds: float
    peak_megabytes: float
    stdout: str
    stderr: str


def process(*command: object, env: dict[str, str] | None = None, status: int = 0) -> Process:
    """Run a command once, and insist on its exit status."""
    with tempfile.NamedTemporaryFile("r") as report:
        result = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, report.name, *map(str, command)],
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != status:
            raise RuntimeError(f"{command} exited with {result.returncode}:\n{result.stderr}")
        seconds, peak = map(float, report.read().split())
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    return Process(seconds, megabytes, result.stdout, result.stderr)


def fastest_process(*command: object, runs: int = 5, env: dict[str, str] | None = None) -> Process:
    return min((process(*command, env=env) for _ in range(runs)), key=lambda run: run.seconds)


def in_turns(*works: Callable[[], Run], turns: int) -> list[Run]:
    """The fastest run of each. Taking turns shares out the machine's slow spells."""
    rounds = [[work() for work in works] for _ in range(turns)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def beside_numpy_import(
    *command: object, env: dict[str, str] | None = None
) -> tuple[Process, float]:
    """A command's fastest run, and the seconds of the yardstick for whole processes."""
    yardstick = partial(process, sys.executable, "-c", "import numpy")
    ours, numpy = in_turns(partial(process, *command, env=env), yardstick, turns=10)
    return ours, numpy.seconds


def timed(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def agree(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"{what} gave {found}, not {expected}.")


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
