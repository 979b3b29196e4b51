"""What is written reads back, and what a format cannot hold is refused."""

import gzip
import re
from dataclasses import replace

import numpy as np
import pytest
from formats_support import GLIDER, WRITABLE, read, settings_of, written
from hypothesis import given
from hypothesis import strategies as st
from support import CASES

from hyperlife import HyperlifeError, Pattern, Rule, Universe, load
from hyperlife._cells import Bitmap, CellList
from hyperlife._document import Document
from hyperlife._formats import reading, spelling, writing
from hyperlife._formats.binary import native
from hyperlife._formats.registry import format_named

NEAR = st.integers(-3, 6) | st.integers(-70, 70)
ANYWHERE = NEAR | st.sampled_from([-(2**63), 2**31, 2**61, 2**64, 10**40])


@st.composite
def universes(draw, far=True):
    """Mostly the plain settings that many formats can hold."""
    dimensions = draw(st.sampled_from([2, 2, 2, 2, 3, 3, 1, 4, 6, 7]))
    edges = draw(st.sampled_from(["infinite", "infinite", "dead", "wrap"]))
    counts = st.sets(st.integers(edges == "infinite", min(26, 3**dimensions - 1)), max_size=4)
    rule = draw(st.just(Rule()) | st.builds(Rule.from_counts, counts, counts))
    if edges == "infinite":
        size = None
        axes = [draw(st.sampled_from([NEAR, ANYWHERE])) if far else NEAR] * dimensions
        axes[2:] = axes[2:] if far else [st.integers(-1, 1)] * (dimensions - 2)
    else:
        sides = st.integers(1, 70 if dimensions < 4 else 3)
        size = draw(st.tuples(*[sides] * dimensions) | sides.map(lambda n: (n,) * dimensions))
        axes = [st.integers(0, side - 1) for side in size]
    cells = Pattern.from_cells(draw(st.lists(st.tuples(*axes), max_size=40)), dimensions)._cells
    if not cells.population:
        cells = CellList.empty(dimensions)
    generation = draw(st.sampled_from([0, 1, 10**30]))
    return Universe(Document(cells, rule=rule, edges=edges, size=size, generation=generation))


def assert_reads_back(universe, format):
    drops = format_named(format).drops + " generation" * (format == "board")
    lost = {"rule": universe.rule} if "rule" in drops else {}
    lost |= {"size": universe.size, "edges": universe.edges} if "board" in drops else {}
    back = read(written(universe, format), **lost)
    expected = universe.pattern
    if "position" in drops and expected and not universe.size:
        expected = expected.shift(*(-axis.start for axis in expected.bounds))
    assert back.pattern == expected
    assert settings_of(back) == settings_of(universe)
    assert back.generation == (0 if "generation" in drops else universe.generation)


@given(universes() | universes(far=False))
def test_every_format_gives_the_universe_back_or_names_one_that_does(universe):
    for format in WRITABLE:
        try:
            written(universe, format)
        except HyperlifeError as refusal:
            advice = str(refusal).rpartition("se ")[2]
            named = set(re.findall(r"\w+", advice)) & set(WRITABLE) - {format}
            assert format != "hyperlife"
            assert any(can_write(universe, other) for other in named), refusal
        else:
            assert_reads_back(universe, format)


def can_write(universe, format):
    try:
        return bool(written(universe, format))
    except HyperlifeError:
        return False


@pytest.mark.parametrize("format", WRITABLE)
@given(data=st.data())
def test_every_format_round_trips_the_settings_that_it_is_for(format, data):
    options = WRITABLE[format][1]
    size = options.get("size") or (70, 5, *[2] * (options.get("dimensions", 2) - 2))
    pattern = Pattern.random(size, data.draw(st.floats(0, 1)), data.draw(st.integers(0, 99)))
    assert_reads_back(Universe(pattern, **options), format)


@pytest.mark.parametrize("format", ["rle", "life105", "life106", "csv", "macrocell"])
@pytest.mark.parametrize("density", [0.01, 0.9])
def test_a_pattern_is_written_in_many_batches(format, density, monkeypatch):
    monkeypatch.setattr(spelling, "_VALUES_A_BATCH", 100)
    assert_reads_back(Universe(Pattern.random((300, 70), density, 1).shift(-9, 5)), format)


def test_a_glider_is_written_as_golly_writes_it():
    glider = Universe(GLIDER)
    assert written(glider, "rle") == b"x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    assert written(glider, "life105") == b"#Life 1.05\n#N\n#P 0 0\n.*\n..*\n***\n"
    assert written(glider, "csv") == b"x,y\n1,0\n2,1\n0,2\n1,2\n2,2\n"
    cube = Universe(GLIDER.shift(1, 2), size=(8, 8, 8), edges="wrap", rule="5766")
    assert written(cube, "rle3") == (
        b"3D version=1 size=8 pos=1,2,0\nx=3 y=3 z=1 rule=3D5,6,7/6\nbo$2bo$3o!\n"
    )


def test_rle_lines_have_at_most_70_characters_and_split_no_count():
    lines = written(Universe(Pattern.random((3000, 30), 0.05, 1)), "rle").decode().splitlines()
    assert max(map(len, lines)) <= 70
    assert not any(line[-1].isdigit() for line in lines[1:])


@pytest.mark.parametrize("format", ["rle", "cells", "life105", "macrocell", "rle3", "hyperlife"])
def test_names_and_comments_are_kept_and_stay_comments(format):
    plain = Universe(GLIDER, **WRITABLE[format][1])._inside.document()
    document = replace(plain, name="Planeur é", comments=("x = 1, y = 1", "a\n3o!\r#R 1/1"))
    back = read(written(Universe(document), format))._inside.document()
    assert (back.name, back.rule, back.cells.population) == ("Planeur é", plain.rule, 5)
    assert "\n".join(back.comments).splitlines() == ["x = 1, y = 1", "a", "3o!", "#R 1/1"]


@pytest.mark.parametrize(
    ("suffix", "options", "words"),
    [
        (".cells", {"rule": "B36/S23"}, "rule 'B36/S23'. Use rle"),
        (".cells", {"size": (4, 4)}, "4x4 board with dead edges. Use rle"),
        (".rle", {"dimensions": 4}, "4 dimensions. Use ndrle"),
        (".rle", {"size": (4, 4), "rule": "B0/S"}, "B0, whose cells Golly would invert. Use hyper"),
        (".rle3", {"dimensions": 3}, "wrap edges"),
        (".ndrle", {"dimensions": 7}, "7 dimensions. Use hyperlife"),
        (".npy", {"dimensions": 65}, "65 dimensions"),
    ],
)
def test_a_refused_save_leaves_the_earlier_file(suffix, options, words, tmp_path):
    path = tmp_path / f"out{suffix}"
    path.write_text("earlier")
    with pytest.raises(HyperlifeError, match=re.escape(words)):
        Universe(GLIDER, **options).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_name_ending_in_gz_gets_gzip(tmp_path):
    for name in ("a.rle.gz", "a.MC.GZ", "a.hyperlife.gz", "a.npy.gz"):
        Universe(GLIDER).save(tmp_path / name)
        assert read(gzip.decompress((tmp_path / name).read_bytes())).pattern == GLIDER
        assert load(tmp_path / name).pattern == GLIDER


def test_a_plain_png_that_we_draw_reads_back_and_any_other_is_refused(tmp_path):
    Universe(GLIDER.shift(-9, 40)).save(tmp_path / "a.png")
    assert load(tmp_path / "a.png").pattern == GLIDER.shift(-9, 40)
    Universe(GLIDER, dimensions=3).save(tmp_path / "a.png")
    with pytest.raises(HyperlifeError, match="drawn by hyperlife"):
        load(tmp_path / "a.png")


def test_numpy_opens_what_we_write(tmp_path):
    for name in ("a.npy", "a.hyperlife"):
        Universe(GLIDER).save(tmp_path / name)
    assert np.array_equal(np.load(tmp_path / "a.npy"), GLIDER.to_array())
    with np.load(tmp_path / "a.hyperlife", allow_pickle=False) as archive:
        assert all(archive[name] is not None for name in archive)


def vast_tree():
    lines = [f"{level} {level - 3} 0 {level - 3} {level - 3}" for level in range(4, 200)]
    return reading.read_text("\n".join(["[M2]", "**$**$", *lines])).cells


def test_a_tree_too_large_to_list_is_saved_only_as_a_tree():
    universe = Universe(Pattern._of(vast_tree()).shift(3, -5))
    for format in ("macrocell", "hyperlife"):
        assert_reads_back(universe, format)
    for format in ("rle", "cells", "life105", "life106", "csv", "npy"):
        with pytest.raises(HyperlifeError, match="Use macrocell or hyperlife"):
            written(universe, format)


def grown(dimensions):
    universe = Universe(GLIDER, dimensions=dimensions, engine="symmetric")
    universe.step(3)
    return universe.pattern._cells


FORMS = {
    "list": lambda: CellList.of(np.array(list(GLIDER))),
    "wide-list": lambda: CellList.of(np.array([(0, -(10**5000)), (2**64, 7)], object)),
    "bitmap": lambda: Bitmap.of(GLIDER.to_array(), (-3, 2**70)),
    "quadtree": vast_tree,
    "orbits": lambda: grown(4),
    "diagram": lambda: grown(800),
}


def document_in_form(form):
    cells = FORMS[form]()
    return Document(cells, rule=Rule("B36/S23"), generation=10**1000, name="Name", comments=("A",))


@pytest.mark.parametrize("form", FORMS)
def test_our_format_keeps_each_form_in_any_dimension(form, tmp_path):
    cells = Universe(document_in_form(form), dimensions=900).pattern
    moved = cells.shift(*range(900))._cells
    writing.write_file(Document(moved), tmp_path / "a.hyperlife")
    back = reading.read_file(tmp_path / "a.hyperlife").cells
    assert back.same_as(moved)
    assert type(back.base) is type(moved.base)


@pytest.mark.parametrize("form", FORMS)
def test_version_1_of_our_format_still_opens(form):
    found = reading.read_file(CASES / "version-1" / f"{form}.hyperlife")
    expected = document_in_form(form)
    assert native.pack(found.cells)[0] == form.removeprefix("wide-")
    assert found.cells.same_as(expected.cells)
    assert found == replace(expected, cells=found.cells, edges="infinite", format="hyperlife")
