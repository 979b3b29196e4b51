"""Circuits, and compiling, caching and loading kernels."""

import json
import os
import subprocess
import sys

import naive
import pytest
from support import COMMAND, ROOT, hyperlife

from hyperlife import Universe

ACORN = ("run", "acorn", "-n", 20, "--engine", "dense", "--json")


def acorn_population(rule="B3/S23"):
    return len(naive.after(Universe("acorn", rule=rule), 20))


def population(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["population"]


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is Linux's")
class TestCache:
    def test_eight_first_runs_at_once_with_different_rules(self, tmp_path):
        rules = [f"B3{extra}/S2{more}" for extra in ("", "6", "7", "8") for more in ("3", "34")]
        runs = [
            subprocess.Popen(
                [*COMMAND, *map(str, ACORN), "--rule", rule],
                env={**os.environ, "XDG_CACHE_HOME": str(tmp_path)},
                stdout=subprocess.PIPE,
            )
            for rule in rules
        ]
        found = [json.loads(run.communicate()[0])["population"] for run in runs]
        assert found == [acorn_population(rule) for rule in rules]
        assert len(list((tmp_path / "hyperlife").iterdir())) == 8

    def test_a_damaged_file_is_compiled_again(self, tmp_path):
        env = {"XDG_CACHE_HOME": tmp_path}
        assert "Compiling" in hyperlife(*ACORN, env=env).stderr
        (file,) = (tmp_path / "hyperlife").iterdir()
        file.write_bytes(file.read_bytes()[:700])
        mended = hyperlife(*ACORN, env=env)
        assert "Compiling" in mended.stderr
        warm = hyperlife(*ACORN, env={**env, "PYTHONPROFILEIMPORTTIME": 1})
        assert "Compiling" not in warm.stderr
        assert "llvmlite.binding" in warm.stderr
        assert "numba" not in warm.stderr
        assert population(mended) == population(warm) == acorn_population()

    def test_no_writable_folder(self, tmp_path):
        (tmp_path / "file").touch()
        result = hyperlife(*ACORN, env={"XDG_CACHE_HOME": tmp_path / "file"})
        assert population(result) == acorn_population()


@pytest.mark.parametrize("source", [("glider", "-n", 30), ("glider", "-d", 4, "-n", 10)])
def test_small_jobs_load_no_compiler(source):
    imports = hyperlife("run", *source, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    assert "numpy" in imports
    assert "llvmlite" not in imports


SWEEP = """
import naive
from hyperlife import Pattern, Universe
for engine, size, options in (
    ("dense", (65, 9), {"edges": "wrap"}),
    ("dense", (1, 2), {"edges": "wrap"}),
    ("dense", (460, 3), {"edges": "dead"}),
    ("dense", (65, 9, 2), {"edges": "wrap"}),
    ("dense", (3, 2, 3, 2), {"edges": "dead"}),
    ("tiles", (40, 30), {}),
    ("hashlife", (70, 70), {"max_memory": 70_000}),
):
    board = {"size": size} if "edges" in options else {}
    universe = Universe(Pattern.random(size, 0.3, 1), engine=engine, **board, **options)
    expected = naive.after(universe, 35)
    universe.step(35)
    assert set(universe.pattern) == expected, (engine, size)
    universe.step(1500)
assert universe._stepper._stint.engine._arena.collections
"""
NO_LOADER = """
from hyperlife._jit import loader
def fail(*arguments):
    raise RuntimeError("an untried platform")
loader.link = loader._compilation = fail
"""
OVERRUN = """
import numpy as np, pytest
from hyperlife import Rule
from hyperlife._jit import load_kernels
short, tickets = np.zeros(40, np.uint64), np.zeros(3, np.int64)
step = load_kernels("_engines.dense.plane_kernel", Rule())["step"]
with pytest.raises(IndexError):
    step(short, short, short, tickets, 1, 1, 64, 64, 0, 0, 64, 1)
"""


@pytest.mark.parametrize(
    ("prelude", "env"),
    [
        pytest.param(OVERRUN, {"NUMBA_BOUNDSCHECK": "1"}, id="with bounds checks"),
        pytest.param(NO_LOADER, {}, id="without the loader"),
        pytest.param("", {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}, id="plain CPU"),
    ],
)
def test_every_kernel_is_right(prelude, env):
    command = [sys.executable, "-c", prelude + SWEEP]
    subprocess.run(command, env={**os.environ, **env}, cwd=ROOT / "tests", check=True)
