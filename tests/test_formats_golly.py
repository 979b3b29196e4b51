"""Against Golly itself: its pattern collection, and bgolly as a reader of what we write."""

import gzip
import re
import subprocess
from pathlib import Path

import pytest
from support import missing, program

from hyperlife import HyperlifeError, Pattern, Universe, load

COLLECTION = Path("/usr/share/golly/Patterns")
FILES = sorted(path for path in COLLECTION.rglob("*") if path.is_file())
SUPPORTED = re.compile(
    r"(B[1-8]*(/S[0-8]*)?|S[0-8]*/B[1-8]*|LifeHistory)(:[TP][1-9][0-9]*,[1-9][0-9]*)?"
)


def stated_rule(path):
    """The rule in a file's header, found without our readers; None for other kinds of file."""
    if not re.search(r"\.(rle|lif|mc)(\.gz)?$", path.name):
        return None
    data = path.read_bytes()
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("latin-1")
    found = re.search(r"^(?:x *=.*rule *= *|#R )(\S+)", text.replace("\r", "\n"), re.MULTILINE)
    return found[1] if found else "B3/S23"


RULES = {path: stated_rule(path) for path in FILES}
RUNNABLE = [path for path, rule in RULES.items() if rule and SUPPORTED.fullmatch(rule)]


def bgolly(*arguments):
    command = [program("bgolly"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=100).stdout


def bgolly_population(path, generation):
    algorithm = "HashLife" if ".mc" in path.suffixes else "QuickLife"
    output = bgolly("-a", algorithm, "-m", generation, path)
    return int(re.findall(r"^[0-9,]+: ([0-9,]+)$", output, re.MULTILINE)[-1].replace(",", ""))


def test_the_collection_is_there():
    if not FILES:
        missing("Golly's patterns are not installed")
    assert len(RUNNABLE) >= 183


@pytest.mark.parametrize("path", RUNNABLE, ids=lambda path: path.name)
def test_a_two_state_file_gives_bgollys_population(path, tmp_path):
    universe = load(path)
    universe.step(100)
    if "History" in RULES[path]:  # bgolly's count includes the dead cells that once lived
        rules = f"{COLLECTION.parent}/Rules/"
        bgolly("-a", "RuleLoader", "-s", rules, "-m", 100, "-o", tmp_path / "a.mc", path)
        assert universe.pattern == load(tmp_path / "a.mc").pattern
    else:
        assert universe.population == bgolly_population(path, universe.generation)


def test_every_other_file_is_refused_by_its_rule_or_its_kind():
    if not FILES:
        missing("Golly's patterns are not installed")
    for path in sorted(set(FILES) - set(RUNNABLE)):
        with pytest.raises(HyperlifeError) as refusal:
            load(path)
        kinds = {".mcl": "MCell", ".zip": "zip"}
        name = (RULES[path] or kinds.get(path.suffix, path.name)).partition(":")[0][:50]
        assert name in str(refusal.value), path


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
