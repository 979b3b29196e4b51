"""Every family against every engine and every command: a right answer, or a refusal by name."""

import json
from pathlib import Path

import pytest
from challenge_support import FLAG, Server

from hyperlife import Pattern, Rule, Universe, identify
from hyperlife._cli.group import dispatch
from hyperlife._engines import ENGINES

# A rule, its dimensions, and the words by which a refusal names its family.
FAMILIES = [
    ("B3/S23", 2, "Life-like"),
    ("B2/S013V", 2, "von Neumann"),
    ("B2/S34H", 2, "hexagonal"),
    ("B3/S2-i34q", 2, "non-totalistic"),
    ("MAPImXxtQ", 2, "non-totalistic"),
    ("W30", 2, "non-totalistic"),
    ("345/2/4", 2, "Generations"),
    ("R2,C0,S5-9,B5-7", 2, "Larger than Life"),
    ("LifeHistory", 2, "History"),
    ("LifeSuper", 2, "Super"),
    ("LifeInvestigator", 2, "Investigator"),
    ("B03/S23", 2, "B0|Life-like"),
    ("WireWorld", 2, "rule table"),
    ("4/4/5/M", 3, "Generations"),
    ("3D2..4/3E", 3, "edge"),
]
SEED, STEPS = "##.#. .###. #..## .#.#.", 3


@pytest.fixture(params=FAMILIES, ids=lambda family: family[0])
def walk(request, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Walk(*request.param, capsys)


class Walk:
    def __init__(self, rule, dimensions, family, capsys):
        self.rule, self.dimensions, self.family, self.capsys = rule, dimensions, family, capsys
        self.truth = Universe(SEED, rule=rule, engine="general")
        self.truth.step(STEPS)

    def output(self, *arguments):
        """What the command prints, or None if it refuses the rule by name."""
        status = dispatch([*map(str, arguments), "--rule", self.rule])
        out, error = self.capsys.readouterr()
        if status == 0:
            return out
        assert status == 2, error
        assert any(name in error.splitlines()[-1] for name in self.family.split("|")), error
        return None


def test_engines(walk):
    for engine in ("auto", *ENGINES):
        if walk.output("run", SEED, "-n", STEPS, "--engine", engine, "-o", "a.hyperlife"):
            assert walk.output("convert", "a.hyperlife", "b.txt") == ""
            assert Pattern(Path("b.txt").read_text()) == walk.truth.pattern
        else:
            assert engine not in ("auto", "general")


def test_info_and_check(walk):
    walk.truth.save("truth.txt")
    facts = json.loads(walk.output("info", "truth.txt", "--json"))
    assert facts["population"] == walk.truth.population
    assert walk.output("check", SEED, "truth.txt").startswith("Correct")


def test_formula(walk):
    if found := walk.output("formula", SEED, "-n", STEPS, "-d", walk.dimensions, "--json"):
        assert json.loads(found)["population"] == walk.truth.population


def test_identify(walk):
    if found := walk.output("identify", SEED, "--limit", 20, "--max-population", 999, "--json"):
        facts = json.loads(found)
        after = Pattern(SEED).after(facts["generation"], rule=walk.rule)
        if walk.rule.endswith(("History", "Super")):  # only the live cells are judged
            after = Pattern(SEED).after(facts["generation"])
        assert after.population == facts["population"]


def test_census(walk):
    budget = ("--limit", 100, "--max-population", 300, "-d", walk.dimensions, "--size", 3)
    if found := walk.output("census", "--soups", 4, *budget, "--json"):
        for code in json.loads(found)["objects"]:
            assert identify(code, rule=walk.rule).code == code


def test_the_challenge(walk):
    options = ("--rule", walk.rule, "-d", walk.dimensions, "--width", 9, "--height", 9)
    if Rule(walk.rule).states > 2:
        assert walk.output("serve", "--port", 0) is None
        return
    with Server(*options, "--rounds", 2, "--pause", 0) as server:
        assert walk.output("play", "127.0.0.1", server.port).strip().endswith(FLAG)
