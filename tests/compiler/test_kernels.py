"""Compiling, caching and loading kernels."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import naive
import pytest
from support import ROOT, hyperlife

from hyperlife import Universe
from hyperlife._base.errors import KernelError
from hyperlife._compiler import (
    Readiness,
    cache,
    kernels_if_ready,
    load_kernels,
    readiness,
)

SMALLEST = "_engines.dense.halo_kernel"
# Copies bits 0 to 2 of a word, mirrored, to bits 8 to 10.
USE_SMALLEST = f"""
import logging, sys, numpy as np
logging.basicConfig(level=logging.INFO)
from hyperlife._compiler import load_kernels
word = np.array([0b011], np.uint64)
call = load_kernels("{SMALLEST}", sys.argv[1:] and sys.argv[1] or None)["fill"].prepare(
    word, 64, 64, np.array([8, 0, -3]), 0
)
call[4] = 1
call()
assert word[0] == 0b110_0000_0011
"""
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is Linux's")


def start(program, *arguments, **env):
    return subprocess.Popen(
        [sys.executable, "-c", program, *arguments],
        env={**os.environ, **{name: str(value) for name, value in env.items()}},
        cwd=ROOT / "tests",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """What it wrote to standard error."""
    said = process.communicate()[1]
    assert process.returncode == 0, said
    return said


@only_linux
class TestCache:
    def test_first_runs_at_once_with_different_constants(self, tmp_path):
        for run in [start(USE_SMALLEST, name, XDG_CACHE_HOME=tmp_path) for name in "abb"]:
            finish(run)
        assert len(list((tmp_path / "hyperlife").iterdir())) == 2

    def test_a_damaged_file_is_compiled_again(self, tmp_path):
        assert "Compiling" in finish(start(USE_SMALLEST, XDG_CACHE_HOME=tmp_path))
        (file,) = (tmp_path / "hyperlife").iterdir()
        file.write_bytes(file.read_bytes()[:700])
        assert "Compiling" in finish(start(USE_SMALLEST, XDG_CACHE_HOME=tmp_path))
        warm = finish(start(USE_SMALLEST, XDG_CACHE_HOME=tmp_path, PYTHONPROFILEIMPORTTIME=1))
        assert "Compiling" not in warm
        assert "llvmlite.binding" in warm
        assert "_compiler.backend" not in warm

    def test_no_writable_folder(self, tmp_path):
        (tmp_path / "file").touch()
        assert "Compiling" in finish(start(USE_SMALLEST, XDG_CACHE_HOME=tmp_path / "file"))

    def test_the_kernels_that_were_used_longest_ago_go(self, tmp_path, monkeypatch):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setattr(cache, "MOST_BYTES", 3500)
        for number in range(3):
            cache.write(SMALLEST, number, bytes(1000))
            os.utime(cache._path(SMALLEST, number), (number, number))
        assert cache.read(SMALLEST, 0) == bytes(1000)
        cache.write(SMALLEST, 3, bytes(1000))
        assert [cache.holds(SMALLEST, number) for number in range(4)] == [True, False, True, True]

    def test_a_compile_in_the_background_is_swapped_in_and_cached(self, tmp_path, monkeypatch):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        assert kernels_if_ready(SMALLEST, "later") is None
        while not (kernels := kernels_if_ready(SMALLEST, "later")):
            time.sleep(0.05)
        assert list(kernels) == ["fill"]
        assert cache.holds(SMALLEST, "later")

    def test_a_script_that_ends_first_still_leaves_its_kernel(self, tmp_path):
        program = f"""from hyperlife._compiler import kernels_if_ready
assert kernels_if_ready("{SMALLEST}", None) is None"""
        finish(start(program, XDG_CACHE_HOME=tmp_path))
        assert "Compiling" not in finish(start(USE_SMALLEST, XDG_CACHE_HOME=tmp_path))


def test_a_kernel_s_key_holds_what_it_imports_and_no_rule_parser():
    modules = [
        file
        for file in (ROOT / "src/hyperlife").rglob("*.py")
        if "\nENTRIES" in file.read_text("utf-8")
    ]
    names = [".".join(file.with_suffix("").parts[len(ROOT.parts) + 2 :]) for file in modules]
    assert len(names) > 6
    for name in names:
        assert not [file for file in cache.source_files(name) if "_rules" in Path(file).parts], name
    files = {Path(file).name for file in cache.source_files("_engines.dense.plane_kernel")}
    assert files > {"stencil.py", "records.py", "fates.py", "synthesis.py", "bits.py"}


@only_linux
def test_when_no_kernel_can_be_built_auto_says_so_once_and_carries_on(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys; sys.modules['hyperlife._compiler.backend'] = None"
    )
    path = os.pathsep.join([str(tmp_path), *sys.path])
    env = {"XDG_CACHE_HOME": tmp_path, "PYTHONPATH": path}
    program = (
        "from hyperlife import *\n"
        "from hyperlife._compiler import Readiness\n"
        "Readiness.UNCOMPILED._value_ = 0.0\n"
        "soup = Pattern.random((300, 300), seed=1)\n"
        "for options in ({}, {'size': (300, 300), 'edges': 'wrap'}):\n"
        "    assert soup.after(200, **options) == soup.after(200, engine='general', **options)\n"
    )
    said = finish(start(program, **env))
    assert said.count("A kernel cannot be built") == 1
    assert "Traceback" not in said
    refused = hyperlife("run", "acorn", "-n", 20, "--engine", "dense", env=env)
    assert refused.returncode == 2
    assert "cannot be built" in refused.stderr.splitlines()[-1]
    assert "Traceback" not in refused.stderr


def test_one_kernel_s_failure_refuses_no_other():
    with pytest.raises(KernelError, match="cannot be built"):
        load_kernels("_engines.dense.plane_kernel", "not a stencil")
    assert readiness("_engines.dense.plane_kernel", "not a stencil") is Readiness.IMPOSSIBLE
    assert list(load_kernels(SMALLEST, "after a failure")) == ["fill"]


def test_the_processor_can_be_chosen():
    program = "from hyperlife._compiler.target import register_bits\nassert register_bits() == 128"
    finish(start(program, HYPERLIFE_CPU="generic"))
    refused = hyperlife("run", "acorn", "-n", 9, "--engine", "dense", env={"HYPERLIFE_CPU": "z80"})
    assert refused.returncode == 2
    assert "HYPERLIFE_CPU may be haswell or generic, not 'z80'" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_the_command_runs_a_kernel():
    result = hyperlife("run", "acorn", "-n", 20, "--engine", "dense", "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["population"] == len(naive.after(Universe("acorn"), 20))


@pytest.mark.parametrize("source", [("glider", "-n", 30), ("glider", "-d", 4, "-n", 10)])
def test_small_jobs_load_no_compiler(source):
    imports = hyperlife("run", *source, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    assert "numpy" in imports
    assert "llvmlite" not in imports


SWEEP = """
import random
from dense_support import SURFACES, check_board
from stencil_support import random_transition
from hyperlife._engines.dense import boards
chance = random.Random(1)
for family, dimensions, states in (("Moore", 2, 3), ("Moore", 3, 2), ("edge", 3, 2)):
    for surface in SURFACES * 2:
        rule = random_transition(chance, family, dimensions, states)
        check_board(chance, rule, dimensions, surface, most=34)
        boards._MOST_ROW_WORDS = boards._MOST_ROWS = boards._LEAST_ROWS = chance.choice([8, 256])
"""
OVERRUN = f"""
import numpy as np, pytest
from hyperlife._compiler import load_kernels
with pytest.raises(IndexError):
    load_kernels("{SMALLEST}")["fill"](np.zeros(1, np.uint64), 64, 64, np.array([64, 0, 1]), 1)
"""


@pytest.mark.parametrize(
    ("prelude", "env"),
    [
        pytest.param(OVERRUN, {"HYPERLIFE_BOUNDSCHECK": 1}, id="with bounds checks"),
        pytest.param("", {"HYPERLIFE_CPU": "generic"}, id="plain CPU"),
    ],
)
def test_every_dense_kernel_is_right(prelude, env):
    finish(start(prelude + SWEEP, **env))
