"""Against Golly itself: its pattern collection, and bgolly as a reader of what we write.

Some of the collection takes minutes to run. `HYPERLIFE_WHOLE_COLLECTION=1` runs it all.
"""

import gzip
import os
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import missing, program

from hyperlife import HyperlifeError, Pattern, Universe, load

COLLECTION = Path("/usr/share/golly/Patterns")
RULE_FOLDER = COLLECTION.parent / "Rules"
FILES = sorted(path for path in COLLECTION.rglob("*") if path.is_file())
LIFE_LIKE = re.compile(
    r"(B[1-8]*(/S[0-8]*)?|S[0-8]*/B[1-8]*|LifeHistory)(:[TP][1-9][0-9]*,[1-9][0-9]*)?"
)
PROGRAMS = ("JvN29", "Nobili32", "Hutton32")


def stated_rule(path):
    """The rule in a file's header, found without our readers; None for other kinds of file."""
    if not re.search(r"\.(rle|lif|mc|mcl)(\.gz)?$", path.name):
        return None
    data = path.read_bytes()
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("latin-1")
    line = r"^(?:x *=.*rule *= *|#R |#RULE |#GOLLY )(\S+)"
    found = re.search(line, text.replace("\r", "\n"), re.MULTILINE)
    return found[1] if found else "B3/S23"


RULES = {path: stated_rule(path) for path in FILES}
RUNNABLE = [path for path, rule in RULES.items() if rule and rule not in PROGRAMS]


def is_quick(path):
    """The small files of each folder, under rules that are not slow to read or to run."""
    return path.stat().st_size < 2000 and not re.match(r"R[0-9]{2}|Tempesti|DLA", RULES[path])


TWO_STATE = [path for path in RUNNABLE if LIFE_LIKE.fullmatch(RULES[path])]
OTHERS = [path for path in RUNNABLE if path not in TWO_STATE]
if not os.environ.get("HYPERLIFE_WHOLE_COLLECTION"):
    OTHERS = list(filter(is_quick, OTHERS))


def bgolly(*arguments):
    command = [program("bgolly"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout


def algorithm_for(rule, is_tree=False):
    if re.match(r"R?[0-9]+,", rule):
        return "Larger than Life"
    if re.fullmatch(r"[^/]*/[^/]*/[0-9]+[HV]?|MAP.*/[0-9]{1,3}", rule.partition(":")[0]):
        return "Generations"
    if re.match(r"[BS][0-9/]|MAP|[Ww][0-9]", rule):
        return "HashLife" if is_tree else "QuickLife"
    return "RuleLoader"


def bgolly_population(path, generation, rule="B3/S23"):
    algorithm = algorithm_for(rule, ".mc" in path.suffixes)
    output = bgolly("-a", algorithm, "-s", f"{RULE_FOLDER}/", "-m", generation, path)
    return int(re.findall(r"^[0-9,]+: ([0-9,]+)$", output, re.MULTILINE)[-1].replace(",", ""))


def test_the_collection_is_there():
    if not FILES:
        missing("Golly's patterns are not installed")
    assert len(TWO_STATE) >= 183
    assert len(RUNNABLE) >= 323


@pytest.mark.parametrize("path", TWO_STATE, ids=lambda path: path.name)
def test_a_two_state_file_gives_bgollys_population(path, tmp_path):
    universe = load(path)
    universe.step(100)
    if "History" in RULES[path]:  # bgolly's count includes the dead cells that once lived
        bgolly(
            "-a", "RuleLoader", "-s", f"{RULE_FOLDER}/", "-m", 100, "-o", tmp_path / "a.mc", path
        )
        assert universe.pattern == load(tmp_path / "a.mc").pattern
    else:
        assert universe.population == bgolly_population(path, universe.generation)


@pytest.mark.parametrize("path", OTHERS, ids=lambda path: path.name)
def test_a_file_of_any_other_rule_or_surface_gives_bgollys_population(path, monkeypatch):
    monkeypatch.setenv("HYPERLIFE_RULES", str(RULE_FOLDER))
    universe = load(path, rule=RULES[path] if "History" in RULES[path] else None)
    universe.step(64)
    population = universe.population
    if universe.size and None not in universe.size and stores_dead_cells(universe):
        population = universe.size[0] * universe.size[1] - population
    assert population == bgolly_population(path, universe.generation, RULES[path])


def stores_dead_cells(universe):
    rule = str(universe.rule)
    return rule.startswith("B0") and (rule.endswith("8") or universe.generation % 2)


def test_every_other_file_is_refused_by_its_rule_or_its_kind():
    if not FILES:
        missing("Golly's patterns are not installed")
    for path in sorted(set(FILES) - set(RUNNABLE)):
        with pytest.raises(HyperlifeError) as refusal:
            load(path)
        assert (RULES[path] or {".zip": "zip"}.get(path.suffix, path.name)) in str(refusal.value)


BOARDS = [
    {},
    {"rule": "B36/S23"},
    {"size": (37, 22), "edges": "wrap"},
    {"size": (40, 31), "edges": "dead", "rule": "B3/S238"},
    {"size": (31, 20), "edges": "wrap", "rule": "B2/S"},
]


@pytest.mark.parametrize("generations", [0, 30])
@pytest.mark.parametrize(
    ("format", "options"),
    [
        *((format, options) for format in ("rle", "macrocell") for options in BOARDS),
        *(("life105", options) for options in BOARDS[:2]),
        ("life106", {}),
    ],
    ids=str,
)
def test_bgolly_reads_what_we_write_as_the_same_cells(format, options, generations, tmp_path):
    soup = Pattern.random((30, 20), seed=1)
    if "size" not in options:
        soup = soup.shift(-1000, 77) | soup.shift(90, -3)
    universe = Universe(soup, **options)
    universe.step(3 if format in ("rle", "macrocell") else 0)
    universe.save(tmp_path / "ours", format)
    universe.step(generations)
    # Only Golly's macrocell output keeps the position.
    bgolly("-a", "HashLife", "-m", universe.generation, "-o", tmp_path / "a.mc", tmp_path / "ours")
    theirs = load(tmp_path / "a.mc")
    assert theirs.pattern == universe.pattern
    assert (theirs.rule, theirs.size, theirs.edges, theirs.generation) == (
        universe.rule,
        universe.size,
        universe.edges,
        universe.generation,
    )


@pytest.mark.parametrize("sizes", ["x = 3, y = 2", "x = 4, y = 5", "x = 0, y = 0", "x = 99, y = 2"])
@pytest.mark.parametrize("board", ["T8,7", "P9,10", "T8"])
def test_a_pattern_with_no_position_lies_where_golly_puts_it(sizes, board, tmp_path):
    (tmp_path / "a.rle").write_text(f"{sizes}, rule = B3/S23:{board}\nobo$2o!\n")
    bgolly("-a", "HashLife", "-m", 0, "-o", tmp_path / "a.mc", tmp_path / "a.rle")
    assert load(tmp_path / "a.rle").pattern == load(tmp_path / "a.mc").pattern


def test_bgolly_counts_the_cells_of_our_plaintext(tmp_path):
    universe = Universe(Pattern.random((30, 20), 0.3, seed=2))
    universe.save(tmp_path / "a.cells")
    universe.step(30)
    assert bgolly_population(tmp_path / "a.cells", 30) == universe.population


TABLE = """@RULE Spread
@TABLE
n_states:{}
neighborhood:Moore
symmetries:none
0,1,0,0,0,0,0,0,0,1
1,0,0,1,0,0,0,0,0,0
0,0,1,1,0,0,0,0,0,1
"""
FAMILIES = [
    *("B2/S34H", "B2/S013V", "B3/S2-i34q", "MAPImXxtQ", "MAPEtJehAIgoQqSkIAAYEidgA", "W110"),
    *("345/2/4", "23/2/256", "B2-a3i/S12-k3/5", "134/24/4H", "LifeHistory", "WireWorld"),
    *("B03/S23", "B0123478/S01234678", "B01356/S012346H", TABLE.format(2), TABLE.format(3)),
    *("R3,C0,M0,S6..11,B7..9,NN", "R2,C5,M1,S6..12,B7..9,NC", "R2,C2,S6-9,B7-8"),
]
SURFACES = ["P21,16", "T21,16", "T0,16", "P20,0", "T20+3,17", "T20,17-2", "K20*+1,17", "K21,16*"]
SURFACES += ["C21,16", "S20"]


@pytest.mark.parametrize(
    ("rule", "surface"),
    [
        *((rule, surface) for rule in FAMILIES for surface in ("", "T21,16")),
        *((rule, surface) for rule in ("B3/S23", "345/2/4") for surface in SURFACES),
        *((rule, "K21,16*") for rule in ("B03/S23", "B2/S34H", "WireWorld")),
        ("B03/S23", "T0,16"),
    ],
    ids=lambda value: value[:30],
)
def test_bgolly_evolves_each_family_and_surface_as_we_do(rule, surface, tmp_path):
    if rule.startswith("@"):
        (tmp_path / "Spread.rule").write_text(rule)
        rule = "Spread"
    (tmp_path / "empty.rle").write_text(f"x = 0, y = 0, rule = {rule}:{surface}\n!")
    empty = load(tmp_path / "empty.rle", rule=f"{rule}:{surface}" if "History" in rule else None)
    chance = np.random.default_rng(1)
    soup = chance.integers(1, empty.rule.states, (16, 20)) * (chance.random((16, 20)) < 0.2)
    soup[chance.random((16, 20)) < 0.3] = 1
    universe = Universe(replace(empty._inside.document(), cells=Pattern.from_array(soup)._cells))
    universe.step(3)
    has_tree = not rule.startswith(("R", "B03"))
    # Golly 3.3 runs this rule differently after reading any macrocell, even its own.
    names = ["ours.rle", "ours.mc"][: 1 + (has_tree and rule != "MAPImXxtQ")]
    for name in names:
        universe.save(tmp_path / name)
    universe.step(12)
    folder = tmp_path if rule == "Spread" else RULE_FOLDER
    for name in names:
        theirs = tmp_path / f"theirs.{'mc' if has_tree else 'rle'}"
        algorithm = algorithm_for(str(universe.rule), has_tree)
        bgolly("-a", algorithm, "-s", f"{folder}/", "-m", 15, "-o", theirs, tmp_path / name)
        if has_tree:
            assert load(theirs, rule=universe.rule).pattern == universe.pattern
        else:  # bgolly's RLE has neither the position nor the generation
            body = "".join(universe.to_text("rle").partition("rule")[2].split("\n")[1:])
            assert "".join(theirs.read_text().split("\n")[1:]) == body
