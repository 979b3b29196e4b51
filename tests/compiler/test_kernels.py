"""Compiling, caching and loading kernels."""

import json
import os
import subprocess
import sys
import time

import naive
import psutil
import pytest
from support import ROOT, hyperlife

from hyperlife import Universe
from hyperlife._compiler import cache, kernels_if_ready
from hyperlife._compiler.symbols import unavailable_symbols, undefined_symbols

SMALLEST = "_engines.dense.halo_kernel"
# Copies bits 0 to 2 of a word, mirrored, to bits 8 to 10.
USE_SMALLEST = f"""
import sys, numpy as np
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
        assert "numba" not in warm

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
        assert kernels_if_ready(SMALLEST, "later", start=True) is None
        while not (kernels := kernels_if_ready(SMALLEST, "later")):
            time.sleep(0.05)
        assert list(kernels) == ["fill"]
        assert cache.holds(SMALLEST, "later")

    @pytest.mark.parametrize("is_killed", [False, True])
    def test_a_compile_in_the_background_ends_with_its_parent(self, tmp_path, is_killed):
        program = f"""from hyperlife._compiler import kernels_if_ready
kernels_if_ready("{SMALLEST}", Endless(), start=True)
print(flush=True)
input()"""
        endless = "import time\nclass Endless:\n __reduce__ = lambda _: (time.sleep, (600,))\n"
        parent = start(endless + program, XDG_CACHE_HOME=tmp_path)
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        if is_killed:
            parent.kill()
        parent.communicate("\n")
        deadline = time.monotonic() + 100
        while is_alive(child):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_kernel_s_key_holds_what_it_imports_and_no_rule_parser():
    modules = [
        file
        for file in (ROOT / "src/hyperlife").rglob("*.py")
        if "\nENTRIES" in file.read_text("utf-8")
    ]
    names = [".".join(file.with_suffix("").parts[len(ROOT.parts) + 2 :]) for file in modules]
    assert len(names) > 6
    for name in names:
        assert not [file for file in cache.source_files(name) if "_rules" in file.parts], name
    files = {file.name for file in cache.source_files("_engines.dense.plane_kernel")}
    assert files > {"columns.py", "layout.py", "moore.py", "synthesis.py", "vectors.py"}


@only_linux
def test_when_no_kernel_can_be_built_auto_says_so_once_and_carries_on(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['numba.extending'] = None")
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
    assert said.count("No kernel can be built") == 1
    assert "Traceback" not in said
    refused = hyperlife("run", "acorn", "-n", 20, "--engine", "dense", env=env)
    assert refused.returncode == 2
    assert "none can be built" in refused.stderr.splitlines()[-1]
    assert "Traceback" not in refused.stderr


@pytest.mark.parametrize("system", ["unknown-linux-gnu", "apple-macosx11.0"])
def test_calls_that_code_generation_adds_are_seen(system):
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = f"{llvm.get_process_triple().split('-')[0]}-{system}"
    module = llvm.parse_assembly(
        """declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
        define i128 @entry(ptr %to, i64 %count, i128 %a, i128 %b) {
          call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 %count, i1 false)
          %quotient = udiv i128 %a, %b
          ret i128 %quotient
        }"""
    )
    module.triple = triple
    code = llvm.Target.from_triple(triple).create_target_machine().emit_object(module)
    assert undefined_symbols(code) & {"memset", "bzero"}
    assert unavailable_symbols(code) == {"udivti3"}


def test_numba_s_switch_for_avx_is_heeded():
    program = "from hyperlife._compiler.vectors import register_bits\nassert register_bits() == 128"
    finish(start(program, NUMBA_ENABLE_AVX=0, NUMBA_CPU_FEATURES="+avx,+avx2,+fma"))


def test_the_command_runs_a_kernel():
    result = hyperlife("run", "acorn", "-n", 20, "--engine", "dense", "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["population"] == len(naive.after(Universe("acorn"), 20))


@pytest.mark.parametrize("source", [("glider", "-n", 30), ("glider", "-d", 4, "-n", 10)])
def test_small_jobs_load_no_compiler(source):
    imports = hyperlife("run", *source, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    assert "numpy" in imports
    assert "llvmlite" not in imports


def test_without_the_loader():
    no_loader = """from hyperlife._compiler import loader
def fail(*arguments):
    raise RuntimeError("an untried platform")
loader.link = loader._compilation = fail
"""
    finish(start(no_loader + USE_SMALLEST))


SWEEP = """
import random
from dense_support import SURFACES, check_board
from stencil_support import random_transition
from hyperlife._engines.dense import plane
chance = random.Random(1)
for family, dimensions, states in (("Moore", 2, 3), ("Moore", 3, 2), ("edge", 3, 2)):
    for surface in SURFACES * 2:
        rule = random_transition(chance, family, dimensions, states)
        check_board(chance, rule, dimensions, surface, most=34)
        plane._MOST_ROW_WORDS = plane._MOST_ROWS = plane._LEAST_ROWS = chance.choice([8, 256])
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
        pytest.param(OVERRUN, {"NUMBA_BOUNDSCHECK": 1, "NUMBA_OPT": 0}, id="with bounds checks"),
        pytest.param("", {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}, id="plain CPU"),
    ],
)
def test_every_dense_kernel_is_right(prelude, env):
    finish(start(prelude + SWEEP, **env))
