"""Guns and puffers."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from support import hyperlife, missing

from hyperlife import Pattern, Universe, identify, load

GUN, BLOCK, GLIDER = (Pattern(name) for name in ("gosper-gun", "block", "glider"))
GOLLY = Path("/usr/share/golly/Patterns/Life")


def from_golly(name):
    return load(GOLLY / name) if GOLLY.is_dir() else missing("Golly's patterns are not installed")


def assert_grows_as_said(source, found):
    universe, lap = Universe(source), 60 * found.period
    universe.step(found.generation + lap)
    before = universe.population
    universe.step(lap)
    assert universe.population - before == pytest.approx(found.growth * lap, rel=0.15)


def test_gospers_gun():
    found = identify("gosper-gun")
    assert (found.kind, found.period, found.displacement, found.speed) == ("gun", 30, (0, 0), None)
    assert (found.emits, found.leaves, found.growth) == ({"xq4_153": 1}, {}, 5 / 30)
    assert found.objects == {found.code: 1}
    assert identify(GUN.rotate().after(17)).code == found.code


@pytest.mark.parametrize(
    ("source", "name", "period", "growth"),
    [
        ("infinite-growth", "block-laying switch engine", 288, Fraction(32, 288)),
        (
            "glider-producing switch engine",
            "glider-producing switch engine",
            384,
            Fraction(59, 384),
        ),
    ],
)
def test_the_switch_engines_have_catagolues_codes(source, name, period, growth):
    found = identify(source)
    assert (found.kind, found.name, found.period) == ("puffer", name, period)
    assert (found.speed, found.growth) == ("c/12 diagonal", float(growth))
    made = {**found.leaves, **found.emits}.items()
    assert sum(count * Pattern(code).population for code, count in made) == growth * period
    assert found.emits == ({} if period == 288 else {"xq4_153": 1})
    assert_grows_as_said(source, found)


def test_gollys_period_52_gun():
    found = identify(from_golly("Guns/period-52-glider-gun.rle"))
    assert (found.kind, found.period, found.emits) == ("gun", 52, {"xq4_153": 1})


def test_gollys_rake():
    found = identify(from_golly("Rakes/forward-LWSS-rake-p90.rle"))
    assert (found.kind, found.period, found.speed) == ("puffer", 90, "c/3 orthogonal")
    assert (sum(found.emits.values()), found.leaves) == (1, {})


def test_gollys_loafer_gun_grows_once_its_eater_is_gone():
    whole = from_golly("Guns/loafer-gun-p210.rle").pattern
    eater = whole.crop((range(216, 226), range(141, 159)))
    found = identify(whole - eater)
    assert (found.kind, found.period) == ("gun", 210)
    assert [identify(code).speed for code in found.emits] == ["c/7 orthogonal"]


@pytest.mark.parametrize("far", [400, 10**6])
def test_a_stream_that_will_hit_a_far_block_proves_nothing(far):
    assert identify(GUN | BLOCK.shift(far + 14, far), limit=700).kind == "unresolved"


def test_a_gun_is_proved_after_its_stream_has_cleared_the_way():
    found = identify(GUN | BLOCK.shift(214, 200))
    assert (found.kind, found.generation > 4 * 190) == ("gun", True)


@pytest.mark.parametrize("lane", [6, 8, 9, 14, 19, 20, 22])
def test_a_stream_is_cleared_only_if_it_misses(lane):
    misses = (GUN | BLOCK.shift(40 + lane, 40)).after(300) == GUN.after(300) | BLOCK.shift(
        40 + lane, 40
    )
    kind = identify(GUN | BLOCK.shift(5000 + lane, 5000), limit=700).kind
    assert kind == "unresolved" or (kind == "gun" and misses)
    assert kind == "gun" or 6 < lane < 22


def test_a_far_glider_that_may_cross_the_stream_proves_nothing():
    crossing = GLIDER.flip().shift(4000, 0)
    assert identify(GUN | crossing, limit=700).kind == "unresolved"
    assert identify(GUN | crossing.flip(1), limit=700).kind == "gun"


def test_streams_that_will_meet_prove_nothing():
    assert identify(GUN | GUN.flip().shift(1000, 0), limit=700).kind == "unresolved"
    found = identify(GUN | GUN.flip().shift(-50, 0), limit=700)
    assert (found.kind, found.period, found.emits) == ("gun", 30, {"xq4_153": 2})


def test_puffers_that_part_are_counted_apart():
    engine = Pattern("block-laying switch engine")
    x, y = identify(engine).displacement
    four = engine.shift(9 * x, 9 * y)
    four |= four.flip()
    four |= four.flip(1)
    found = identify(four)
    assert (found.kind, found.displacement, list(found.objects.values())) == ("puffer", None, [4])
    abreast = identify(engine | engine.shift(9 * y, -9 * x))
    assert (abreast.displacement, list(abreast.objects.values())) == ((x, y), [2])


def test_the_command_says_what_is_made():
    assert "Emits:        1 x glider each period" in hyperlife("identify", "gosper-gun").stdout
    found = json.loads(hyperlife("identify", "gosper-gun", "--json").stdout)
    assert (found["kind"], found["period"], found["emits"]) == ("gun", 30, {"xq4_153": 1})
