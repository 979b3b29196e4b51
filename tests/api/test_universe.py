import pickle
from pathlib import Path

import numpy as np
import pytest

import hyperlife
from hyperlife import HyperlifeError, Pattern, Rule, Universe, load
from hyperlife._base.machine import Memory, container_room


def test_the_public_names_all_exist():
    assert [getattr(hyperlife, name).__name__ for name in hyperlife.__all__] == hyperlife.__all__


def test_defaults():
    universe = Universe(".#. ..# ###")
    settings = universe.dimensions, universe.rule, universe.edges, universe.size, universe.engine
    assert settings == (2, Rule("B3/S23"), "infinite", None, "auto")
    with pytest.raises(AttributeError):
        universe.rule = Rule("B2/S")


@pytest.mark.parametrize(
    ("source", "options", "edges", "size"),
    [
        ("..... .###.", {"edges": "wrap"}, "wrap", (5, 2)),
        (np.zeros((3, 4, 5)), {"edges": "dead"}, "dead", (5, 4, 3)),
        ("###", {"size": (9, 8)}, "dead", (9, 8)),
        ("###", {"size": (9, 8, 7)}, "dead", (9, 8, 7)),
        ("x = 3, y = 1, rule = B3/S23:T8,7\n3o!", {}, "wrap", (8, 7)),
        ("x = 3, y = 1, rule = B3/S23:T8,7\n3o!", {"size": (20, 20)}, "wrap", (20, 20)),
        ("x = 3, y = 1, rule = B3/S23:T8,7\n3o!", {"edges": "dead"}, "dead", (8, 7)),
        ("x = 3, y = 1, rule = B3/S23:T8,7\n3o!", {"edges": "infinite"}, "infinite", None),
    ],
)
def test_the_caller_beats_the_source_which_beats_the_default(source, options, edges, size):
    universe = Universe(source, **options)
    assert (universe.edges, universe.size) == (edges, size)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("glider", {"size": (2, 9)}, "x=2 is outside"),
        (Pattern([(0, -1)]), {"size": (9, 9)}, "y=-1 is outside"),
        ("glider", {"size": (9, 9), "dimensions": 3}, "one number an axis"),
        ("glider", {"size": (9, 9), "edges": "infinite"}, "no size"),
        ("glider", {"size": (9, 0)}, "at least 1"),
        ("glider", {"edges": "moebius"}, "moebius"),
        ("glider", {"dimensions": 1}, "has 2 dimensions"),
        ("glider", {"dimensions": 10_001}, "limit of 10,000"),
        ("glider", {"dimensions": 2.5}, "whole number"),
        ("glider", {"engine": "warp"}, "warp"),
        ("glider", {"engine": "tiles", "size": (9, 9)}, "infinite 2-D plane"),
        ("glider", {"threads": 0}, "at least 1"),
        ("glider", {"max_memory": "lots"}, "lots"),
        (Path("glider.txt"), {}, "load"),
        ("patterns/gun.rle", {}, "load"),
        (None, {}, "NoneType"),
    ],
)
def test_bad_settings_are_named(source, options, cause):
    with pytest.raises(HyperlifeError, match=cause) as error:
        Universe(source, **options)
    assert isinstance(error.value, ValueError)


@pytest.mark.parametrize("generations", [-1, 1.5, "3", 10**1000 + 1], ids=lambda n: str(n)[:5])
def test_bad_generation_counts(generations):
    with pytest.raises(HyperlifeError, match="generations"):
        Universe("glider").step(generations)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: load(None),
        lambda: load("a\0b"),
        lambda: Universe("glider").save(3.5),
        lambda: Universe("glider").step(progress=True),
        lambda: Universe("#CXRLE Gen=1\nx = 1, y = 1\no!").step(10**1000),
        lambda: Rule.from_counts(3, [2, 3]),
    ],
)
def test_other_mistakes_are_ours_to_name(mistake):
    with pytest.raises(HyperlifeError):
        mistake()


def test_a_copy_goes_its_own_way():
    universe = Universe("glider", size=(8, 8), edges="wrap", rule="HighLife")
    universe.step(2)
    twin = universe.copy()
    twin.step(32)
    assert (universe.generation, twin.generation) == (2, 34)
    assert (twin.pattern, twin.rule, twin.size) == (universe.pattern, universe.rule, (8, 8))


@pytest.mark.parametrize("options", [{"engine": "hashlife"}, {"dimensions": 40}])
def test_a_universe_can_go_to_another_process(options):
    universe = Universe("glider", **options)
    universe.step(3)
    sent = pickle.loads(pickle.dumps(universe))
    assert (sent.pattern, sent.generation, sent.engine) == (universe.pattern, 3, universe.engine)


def test_a_history_shares_one_frame():
    blinker = Universe("###")
    across, down = [[0, 0, 0], [1, 1, 1], [0, 0, 0]], [[0, 1, 0]] * 3
    assert blinker.history(2).tolist() == [across, down, across]
    assert blinker.generation == 2
    assert blinker.history(1, (range(3), 0)).tolist() == [[1, 1, 1], [0, 1, 0]]
    assert Universe("glider", size=(9, 7, 5)).history(3).shape == (4, 5, 7, 9)
    assert Universe("glider", dimensions=64).history(0).shape == (1, 3, 3)


def test_a_history_too_large_is_refused_before_it_starts():
    universe = Universe("glider")
    with pytest.raises(HyperlifeError, match="memory limit"):
        universe.history(10**15)
    assert universe.generation == 0


def test_a_saved_universe_goes_on_as_before(tmp_path):
    universe = Universe("glider", dimensions=3, rule="B36/S23")
    universe.step(3)
    universe.save(tmp_path / "later.txt")
    again = load(tmp_path / "later.txt")
    assert (again.pattern, again.rule, again.generation) == (universe.pattern, universe.rule, 3)
    with pytest.raises(HyperlifeError, match="no such file"):
        load(tmp_path / "missing.txt")


@pytest.mark.parametrize(("text", "size"), [("150MB", 150e6), ("1.5 GiB", 1.5 * 2**30), ("9", 9)])
def test_amounts_of_memory(text, size):
    assert Memory(text).limit == size


def test_a_containers_limit_is_seen(tmp_path):
    for name, text in {
        "proc/self/cgroup": "0::/pod/box\n",
        "sys/fs/cgroup/pod/memory.max": "1000\n",
        "sys/fs/cgroup/pod/memory.stat": "anon 300\nfile 500\n",
        "sys/fs/cgroup/pod/box/memory.max": "max\n",
        "sys/fs/cgroup/pod/box/memory.stat": "anon 100\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert container_room(tmp_path) == [700]
