"""When a kernel is worth having. The loader is a stand-in, and time is only what a test says."""

from types import SimpleNamespace

import pytest

from hyperlife import Rule
from hyperlife._base.errors import KernelError
from hyperlife._compiler import Readiness, demand
from hyperlife._compiler.demand import Demand
from hyperlife._rules import transition_of
from hyperlife._stencils import choice

LOADING, COMPILING = Readiness.CACHED.value, Readiness.UNCOMPILED.value


@pytest.fixture
def loader(monkeypatch, tmp_path):
    loader = SimpleNamespace(found=Readiness.UNCOMPILED, calls=[])

    def readiness(module, constant):
        loader.calls.append("look")
        return loader.found

    def load_kernels(module, constant):
        loader.calls.append("wait")
        if constant == "broken":
            raise KernelError("None can be built.")
        return "kernels"

    def kernels_if_ready(module, constant):
        loader.calls.append("background")
        return "kernels" if loader.found is Readiness.CACHED else None

    for function in (readiness, load_kernels, kernels_if_ready):
        monkeypatch.setattr(demand, function.__name__, function)
    monkeypatch.setattr(demand.cache, "lost_file", lambda work: tmp_path / "new" / str(hash(work)))
    return loader


def script(seconds, work="work"):
    """A whole process: it asks, and then works."""
    own = Demand(work)
    kernels = own.kernels("module", None, seconds)
    own.lose(0 if kernels else seconds)
    return kernels


def test_a_small_job_does_not_even_look_in_the_cache(loader):
    assert not any(script(LOADING / 10) for _ in range(1000))
    assert not loader.calls


@pytest.mark.parametrize("found", [Readiness.CACHED, Readiness.UNCOMPILED])
def test_the_work_ahead_must_pay_the_price(loader, found):
    loader.found = found
    assert not script(0.9 * found.value, "one")
    assert script(1.1 * found.value, "another")


def test_a_loop_of_short_runs_comes_to_compile(loader):
    own = Demand("work")
    while not own.kernels("module", None, 0.001):
        own.lose(0.001)
        assert own.lost < 1.2 * COMPILING
    assert 2 < loader.calls.count("look") < 2 * COMPILING / LOADING


def test_a_short_script_that_is_run_again_and_again_comes_to_compile(loader):
    got = [script(COMPILING / 5) for _ in range(15)]
    assert got.index("kernels") >= 4
    assert not script(COMPILING / 5, "other work")


def test_time_that_has_bought_one_compile_buys_no_other(loader):
    while not script(COMPILING / 5):
        pass
    assert not script(COMPILING / 5)


def test_a_run_that_need_not_wait_takes_its_kernels_when_they_are_done(loader):
    own = Demand("work")
    assert not own.kernels("module", None, 100, wait=False)
    assert not own.kernels("module", None, 99, wait=False)
    loader.found = Readiness.CACHED
    assert own.kernels("module", None, 98, wait=False)
    assert "wait" not in loader.calls


def test_where_no_kernel_can_be_built_the_work_goes_on_without(loader):
    assert not Demand("work").kernels("module", "broken", 100)
    loader.found = Readiness.IMPOSSIBLE
    assert not script(1e90)


def test_a_cache_that_cannot_be_written_is_no_fault(loader, tmp_path):
    (tmp_path / "new").write_text("a file, where the folder should be")
    assert not any(script(COMPILING / 5) for _ in range(10))


def test_a_rule_is_specialised_only_when_the_run_will_repay_it(loader, monkeypatch):
    monkeypatch.setattr(choice, "load_kernels", lambda module, stencil: "general")
    rule = transition_of(Rule("B36/S23"))
    kernels = choice.RuleKernels("module", (rule,), 2)
    assert not kernels.review(LOADING / 10)
    assert not kernels.review(COMPILING / 5)
    assert not kernels.review(COMPILING / 5, ahead=10 * COMPILING)
    assert loader.calls == ["look", "look", "background"]
    assert kernels.current.kernels == "general"
    loader.found = Readiness.CACHED
    assert kernels.review(0.01)
    assert kernels.current[:2] == (choice.special_stencil(rule, 2), "kernels")
