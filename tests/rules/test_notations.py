"""The notations and names that users of Golly, LifeViewer and Catagolue bring."""

import subprocess

import pytest
from formats_support import GLIDER, read
from support import cases, program

from hyperlife import HyperlifeError, Pattern, Rule, Universe, load
from hyperlife._formats.rule_files import find_rule
from hyperlife._rules.names import all_named

HEXAGONS = cases("lifelib-hexagonal.json")
TABLE = "n_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"
MCELL = "#MCell 4.00\n#GAME {}\n#RULE {}\n#L .A$..A$3A\n"


def test_hexagonal_letters_run_as_in_lifelib():
    start = Pattern(HEXAGONS["start"])
    for generations, cells in HEXAGONS["after"].items():
        assert start.after(int(generations), rule=HEXAGONS["rule"]) == Pattern(cells)


@pytest.mark.parametrize("rule", ["B2o3m4p/S2m3p4oH", "2m/2-m/3H"])
def test_golly_is_given_hexagonal_letters_as_a_table(rule, tmp_path):
    universe = Universe(Pattern(HEXAGONS["start"]), rule=rule)
    universe.save(tmp_path / "a.rle")
    assert load(tmp_path / "a.rle").rule == Rule(rule)
    algorithm = "QuickLife" if universe.rule.states == 2 else "Generations"
    golly = [program("bgolly"), "-q", "-q", "-a", algorithm, "-m", "5", "-o", "b.rle", "a.rle"]
    subprocess.run(golly, cwd=tmp_path, check=True, timeout=60)
    universe.step(5)
    assert load(tmp_path / "b.rle").to_array().tolist() == universe.to_array().tolist()


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("b2os2m34h", "B2o/S2m34H"),
        ("B2mp/S2omp3-pH", "B2mp/S23moH"),
        ("g3b2os2mh", "2m/2o/3H"),
        ("r5b34t45s34t58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("g4r2b4t5s4t9", "R2,C4,M1,S4..9,B4..5,NM"),
        ("R1,C2,S2,B3,NW110101011H", "R1,C0,S2,B3,NW110101011H"),
        ("R1,C2,S2,B3,N@DBH", "R1,C0,S2,B3,N@dbH"),
        ("Coral", "B3/S45678"),
        ("Day & Night History", "B3678/S34678History"),
        ("tlifeSuper", "B3/S2-i34qSuper"),
    ],
)
def test_a_notation_has_its_meaning(text, canonical):
    assert str(Rule(text)) == canonical
    assert Rule(canonical) == Rule(text)


def test_over_a_hundred_rules_have_names():
    assert len({Rule(named.name) for named in all_named()}) > 100


@pytest.mark.parametrize(
    ("game", "rule", "counts"),
    [
        ("Vote for Life", "56789", "B5678/S45678"),
        ("Rules table", "1,0,1,0,0,0,1,0,0,0,0,0,0,0,0,1,1", "B3/S23"),
        ("Rules table", "2,1,0,0,1,0,0,0,0,0,0,0,0,0,1", "B1/S0V"),
    ],
)
def test_mcell_s_votes_and_tables_are_counts(game, rule, counts):
    assert read(MCELL.format(game, rule)).rule == Rule(counts)


def test_an_old_table_or_tree_is_found_by_its_name(tmp_path):
    rule = Rule(f"@RULE Ember\n@TABLE\n{TABLE}")
    (tmp_path / "a.rle").write_text("x = 1, y = 1, rule = Ember\no!")
    (tmp_path / "Ember.table").write_text(TABLE.replace(",1\n", ",1 a birth\n"))
    assert load(tmp_path / "a.rle").rule == rule
    levels = "".join(f"{level} {level - 2} {level - 2}\n" for level in range(2, 6))
    tree = f"num_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n{levels}"
    (tmp_path / "Still.tree").write_text(tree)
    assert GLIDER.after(1, rule=find_rule(str(tmp_path / "Still.tree"))) == GLIDER
    (tmp_path / "Ember.table").write_text(TABLE.replace(",1\n", ",1,0\n"))
    with pytest.raises(HyperlifeError, match=r"Ember\.table, line 4"):
        load(tmp_path / "a.rle")


@pytest.mark.parametrize(
    ("text", "nearest"), [("HiLife", "HighLife"), ("corralHistory", "CoralHistory")]
)
def test_an_unknown_name_gets_the_nearest(text, nearest):
    for find in (Rule, find_rule):
        with pytest.raises(HyperlifeError, match=f"Did you mean {nearest}"):
            find(text)


@pytest.mark.parametrize(
    "text",
    [
        MCELL.format("Weighted Life", "NW1,NN2"),
        *(f"x = 1, y = 1, rule = {rule}\no!" for rule in ("b3s23dp", "r2b10s38", "M0,8,4")),
    ],
)
def test_no_refusal_asks_for_a_rule_file_that_cannot_exist(text, tmp_path):
    (tmp_path / "a").write_text(text)
    with pytest.raises(HyperlifeError, match="not supported") as refusal:
        load(tmp_path / "a")
    assert ".rule" not in str(refusal.value)


@pytest.mark.parametrize("key", ["color = (255, 0, 0)", "view = [1, 2], fps = 15"])
def test_an_rle_key_may_have_commas_in_brackets(key):
    assert read(f"x = 3, y = 3, {key}, rule = B36/S23\nbo$2bo$3o!").pattern == GLIDER


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.json", "a.npy", "a.mcl"])
@pytest.mark.parametrize("marks", ["#.", "O.", "10"])
def test_a_plain_picture_opens_under_a_wrong_suffix(name, marks):
    assert read(".#.\n..#\n###\n".translate(str.maketrans("#.", marks)), name).pattern == GLIDER
