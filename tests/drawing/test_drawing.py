import base64
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from io import BytesIO
from itertools import product
from xml.etree import ElementTree

import av
import naive
import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence
from support import ROOT, assert_refused, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, animate, load
from hyperlife._document import Document
from hyperlife._drawing.film import Film
from hyperlife._drawing.look import Look
from hyperlife._drawing.sampling import pixels_of, sample

GLIDER = ".#. ..# ###"
GLIDER_CELLS = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
SCRIPT = '<script>alert("$x$")</script>'
SVG = "{http://www.w3.org/2000/svg}"


def black_cells(image, scale, corner=(0, 0)):
    pixels = np.array(image.convert("L"))
    cells = pixels[::scale, ::scale]
    assert np.array_equal(pixels, cells.repeat(scale, 0).repeat(scale, 1))
    assert set(np.unique(cells)) <= {0, 255}
    return {(int(x) + corner[0], int(y) + corner[1]) for y, x in np.argwhere(cells == 0)}


def frames_of(gif):
    return [frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(gif))]


def coloured(image):
    """Where an image has a live cell's strong colour."""
    return np.ptp(np.array(image.convert("RGB")), axis=2) > 100


def words_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def drawn(tmp_path, *arguments, suffix="svg"):
    path = tmp_path / f"out.{suffix}"
    result = hyperlife("run", *arguments, "-o", path)
    assert result.returncode == 0, result.stderr
    return path


def cells_in_layers(svg, corner):
    """Read a drawing as a person does: each tile by the labels above it and to its left."""
    root = ElementTree.fromstring(svg)
    labels = {
        axis: {
            int(text.text[2:]): int(text.get(along))
            for text in root.iter(f"{SVG}text")
            if re.fullmatch(rf"{axis}=-?\d+", text.text)
        }
        for axis, along in (("z", "x"), ("w", "y"))
    }
    cells = set()
    for tile in root.iterfind(f".//{SVG}path[@class='live']/.."):
        *place, _ = map(int, re.findall(r"\d+", tile.get("transform")))
        layer = [
            min((at, value) for value, at in found.items() if at > start)[1]
            for found, start in zip(labels.values(), place, strict=True)
            if found
        ]
        for x, y in re.findall(r"M(\d+) (\d+)", tile.find(f"{SVG}path").get("d")):
            cells.add((int(x) + corner[0], int(y) + corner[1], *layer))
    return cells


def test_a_png_holds_the_cells_at_the_scale_asked_for(tmp_path):
    image = Image.open(drawn(tmp_path, "glider", "-n", 8, "--scale", 3, suffix="png"))
    assert json.loads(image.text["hyperlife"]) == {"version": 1, "scale": 3, "x": "2", "y": "2"}
    assert black_cells(image, 3, (2, 2)) == naive.step(GLIDER_CELLS, generations=8)


@pytest.mark.parametrize(
    "universe",
    [
        Universe(Pattern(GLIDER_CELLS).shift(-(10**30), 7)),
        Universe(Pattern.random((1500, 40), 0.9, seed=1)),
        Universe(GLIDER, size=(9, 5)),
        Universe("## ##"),
        Universe(Pattern()),
    ],
)
def test_a_flat_png_reads_back_as_the_same_cells(tmp_path, universe):
    universe.save(tmp_path / "cells.png")
    assert load(tmp_path / "cells.png").pattern == universe.pattern


@pytest.mark.parametrize(
    "arguments",
    [
        ("glider", "-d", 3),
        ("glider", "-d", 3, "--style", "plain"),
        ("glider", "--style", "layers"),
        ("glider", "--theme", "dark"),
        ("glider", "--slice", "x=0..1"),
        ("o9000bo!",),
    ],
)
def test_any_other_png_is_refused_when_read(tmp_path, arguments):
    path = drawn(tmp_path, *arguments, "-n", 0, suffix="png")
    with pytest.raises(HyperlifeError, match=r"out\.png"):
        load(path)


def test_a_png_of_the_first_version_still_reads():
    universe = load(ROOT / "tests/cases/drawn-v1.png")
    assert universe.pattern == Pattern(GLIDER_CELLS).shift(2, 2)


def test_a_gif_loops_through_every_generation_in_one_frame(tmp_path):
    path = drawn(tmp_path, "glider", "-n", 8, "--style", "plain", "--scale", 2, suffix="gif")
    assert Image.open(path).info["loop"] == 0
    assert [black_cells(frame, 2) for frame in frames_of(path)] == [
        naive.step(GLIDER_CELLS, generations=generation) for generation in range(9)
    ]


def test_every_skips_generations_but_not_the_last(tmp_path):
    path = drawn(tmp_path, "glider", "-n", 10, "--every", 4, "--style", "plain", suffix="gif")
    assert [black_cells(frame, 24) for frame in frames_of(path)] == [
        naive.step(GLIDER_CELLS, generations=generation) for generation in (0, 4, 8, 10)
    ]


def test_equal_frames_are_all_kept_at_the_rate_asked_for():
    animation = animate(Universe("## ##"), 5, style="plain", fps=10)
    gif = Image.open(BytesIO(animation.gif))
    assert (animation.frames, gif.n_frames, gif.info["duration"]) == (6, 6, 100)


def test_an_animation_leaves_its_universe_alone_and_saves(tmp_path):
    universe = Universe(GLIDER, dimensions=3)
    animation = animate(universe, 3, scale=4)
    animation.save(tmp_path / "run.gif")
    assert universe.generation == 0
    below_the_headline = [coloured(frame)[48:] for frame in frames_of(tmp_path / "run.gif")]
    assert [live.sum() / 4**2 for live in below_the_headline] == [5, 11, 21, 38]
    assert base64.b64encode(animation.gif).decode() in animation._repr_html_()


def test_early_frames_are_shrunk_to_match_a_run_that_outgrows_the_picture():
    block = Pattern(product((-9, -8), (-9, -8)))
    universe = Universe(block | Pattern(GLIDER_CELLS).shift(1000, 1000), engine="sparse")
    frames = frames_of(BytesIO(animate(universe, 200, every=100, style="plain").gif))
    for frame, generation in zip(frames, (0, 100, 200), strict=True):
        cells = naive.step(universe.pattern, generations=generation)
        shaded = {(x, y) for y, x in np.argwhere(np.array(frame.convert("L")) < 255)}
        assert shaded == {(x // 2 + 5, y // 2 + 5) for x, y in cells}


@pytest.mark.parametrize(("dimensions", "generations"), [(3, 3), (4, 2)])
def test_layers_are_drawn_under_their_labels(tmp_path, dimensions, generations):
    # Not symmetric, so that a mix-up of z and w shows.
    cells = {(*cell, 0, 0)[:dimensions] for cell in GLIDER_CELLS} | {(1, 1, 1, 0)[:dimensions]}
    universe = Universe(Pattern(naive.step(cells, generations=generations)))
    universe.save(tmp_path / "layers.svg")
    corner = [axis.start for axis in universe.pattern.bounds]
    assert cells_in_layers((tmp_path / "layers.svg").read_text(), corner) == set(universe.pattern)


def test_higher_dimensions_show_a_chosen_slice(tmp_path):
    svg = drawn(tmp_path, "glider", "-d", 5, "-n", 2, "--slice", "x5=2").read_text()
    cells = naive.step({(*cell, 0, 0, 0) for cell in GLIDER_CELLS}, generations=2)
    corner = [min(cell[axis] for cell in cells) for axis in (0, 1)]
    assert cells_in_layers(svg, corner) == {cell[:4] for cell in cells if cell[4] == 2}
    assert "x5=2 of -2..2" in " ".join(words_of(svg))


def test_a_picture_says_when_it_leaves_layers_out(tmp_path):
    Universe(Pattern([(0, 0, 0), (0, 0, 10**12)])).save(tmp_path / "far.svg")
    assert "z=0..255 of 0..1,000,000,000,000" in " ".join(
        words_of((tmp_path / "far.svg").read_text())
    )


def test_a_picture_says_when_its_slice_misses_every_cell(tmp_path):
    svg = drawn(tmp_path, "glider", "-d", 3, "--slice", "z=5").read_text()
    assert "no live cell is in this slice" in " ".join(words_of(svg))


def test_cubes_stand_above_their_shadows(tmp_path):
    svg = drawn(tmp_path, "glider", "-d", 3, "--style", "cubes").read_text()
    cells = naive.step({(*cell, 0) for cell in GLIDER_CELLS})
    assert svg.count("<use") == len(cells) + len({cell[:2] for cell in cells})


def test_a_pattern_too_large_to_list_is_shaded(tmp_path):
    image = Image.open(drawn(tmp_path, "gosper-gun", "-n", "2^100", suffix="png"))
    y, x = np.nonzero(np.array(image) < 255)
    assert max(image.size) <= 1026
    assert len(x) > 500
    assert abs(x - y).max() <= 2  # the stream of gliders runs down the diagonal


@given(st.data(), st.integers(1, 5), st.integers(0, 5))
def test_samples_count_the_cells_in_each_pixel(data, dimensions, zoom):
    plane, layer = st.integers(-40, 40), st.integers(-1, 1)
    axes = (plane, plane, layer, layer, st.integers(0, 1))[:dimensions]
    cells = data.draw(st.sets(st.tuples(*axes), max_size=60))
    box = (range(-32, 32), range(64), range(-1, 1), range(2), range(1, 2))[:dimensions]
    samples = sample(Pattern.from_cells(cells, dimensions)._cells, box, zoom)
    expected = np.zeros(samples.shape)
    for cell in cells:
        if all(at in axis for at, axis in zip(cell, box, strict=True)):
            x, y, z, w = (*(at - axis.start for at, axis in zip(cell, box, strict=True)), 0, 0, 0)[
                :4
            ]
            expected[w, z, y >> zoom, x >> zoom] += 1
    assert samples.shape[3] == len(pixels_of(box[0], zoom))
    assert np.array_equal(samples * (1 if samples.dtype == np.uint8 else 4**zoom), expected)


@pytest.mark.parametrize("zoom", [0, 2, 5, 100])
@pytest.mark.parametrize("dimensions", [3, 4, 5])
def test_symmetric_cells_are_sampled_like_a_list_of_them(dimensions, zoom):
    universe = Universe(GLIDER, dimensions=dimensions, engine="symmetric")
    universe.step(4)
    pattern = universe.pattern.shift(-3, 2, 1)
    box = (range(-16, 16), range(-16, 16), range(-9, 4), range(-1, 9), range(2, 3))[:dimensions]
    samples = sample(pattern._cells, box, zoom)
    assert samples.any()
    assert np.array_equal(samples, sample(Pattern(list(pattern))._cells, box, zoom))


@pytest.mark.parametrize("zoom", [1, 2, 3])
def test_a_full_pixel_counts_all_its_cells(zoom):
    full = Pattern.from_cells([(x, y) for x in range(16) for y in range(16)], 2)
    assert (sample(full._cells, full.bounds, zoom) == 4**zoom).all()


def test_symmetric_planes_are_sampled_alike_in_any_batches(monkeypatch):
    universe = Universe(GLIDER, dimensions=4, engine="symmetric")
    universe.step(4)
    cells = universe.pattern._cells
    whole = sample(cells, cells.bounds, 1)
    monkeypatch.setattr("hyperlife._drawing.sampling._MOST_CACHED", 500)
    assert np.array_equal(sample(cells, cells.bounds, 1), whole)
    assert whole.sum() == universe.population


def test_a_name_stays_text_in_an_svg_and_a_notebook(tmp_path):
    universe = Universe(f"#N {SCRIPT}\x07\nx = 3, y = 3\nbo$2bo$3o!")
    universe.save(tmp_path / "named.svg")
    svg = (tmp_path / "named.svg").read_text()
    assert SCRIPT in ElementTree.fromstring(svg).find(f"{SVG}title").text
    assert "<script" not in svg

    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(universe._repr_html_())
    [(tag, attributes)] = tags
    assert tag == "img"
    assert SCRIPT in attributes["alt"]
    assert base64.b64decode(attributes["src"].partition(",")[2]).decode() == svg


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (Pattern(GLIDER_CELLS), "5 cells"),
        (Pattern(), "0 cells"),
        (Pattern([(3,)]), "1 cell"),
        (Pattern([(0, 0), (10**400, -(10**400))]), "shaded by density"),
        (Pattern.from_cells(GLIDER_CELLS, 1000), "other axes at 0"),
        (Pattern.random((3000, 3000), seed=1), "shaded by density"),
    ],
)
def test_any_pattern_displays_itself_briefly(pattern, words):
    html = pattern._repr_html_()
    assert words in html
    assert len(html) < 2 * 10**6


def test_a_plot_charts_the_population(tmp_path):
    source = tmp_path / "named.rle"
    source.write_text(f"#N {SCRIPT}\nx = 3, y = 3\nbo$2bo$3o!")
    result = hyperlife("run", source, "-d", 3, "-n", 6, "--plot", tmp_path / "plot.svg")
    assert result.returncode == 0, result.stderr
    root = ElementTree.parse(tmp_path / "plot.svg").getroot()
    assert not list(root.iter(f"{SVG}script"))
    markers = root.iterfind(f".//{SVG}g[@id='population']//{SVG}use")
    heights = np.array([float(marker.get("y")) for marker in markers])
    populations = 5 + (heights - heights[0]) / (heights[-1] - heights[0]) * (112 - 5)
    assert populations.round().tolist() == [5, 11, 21, 38, 58, 101, 112]


def test_a_plot_is_not_mistaken_for_cells(tmp_path):
    assert hyperlife("run", "block", "-n", 0, "--plot", tmp_path / "plot.png").returncode == 0
    with pytest.raises(HyperlifeError):
        load(tmp_path / "plot.png")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("-n", "2^100", "-o", "a.gif"), "past the limit of 2,000"),
        (("-o", "a.gif", "--every", 0), "at least 1"),
        (("-o", "a.gif", "--fps", "nan"), "between 0.1 and 50"),
        (("-o", "a.png", "--scale", 0), "at least 1"),
        (("-o", "a.png", "--scale", 10**5), "past the limit"),
        (("-o", "a.png", "--slice", "z=1"), "no axis 'z'"),
        (("-o", "a.png", "--slice", "x=3..1"), "not a slice"),
        (("-o", "a.png", "-d", 5, "--slice", "x5=0..1"), "at most 1 value of x5"),
        (("-o", "a.png", "--every", 2), "--every is for a plot, an animation or a strip"),
        (("-o", "a.png", "--follow"), "--follow is for an animation"),
        (("-o", "a.png", "--each", "-n", 500), "Set every to at least 6"),
        (("-o", "a.png", "--angle", "10,91"), "not an angle"),
        (("-o", "a.png", "--angle", "nan"), "not an angle"),
        (("-o", "a.png", "--angle", 0, "--style", "plain"), "for the cubes style"),
        (("-o", "a.rle", "--scale", 2), "--scale is for a picture"),
        (("-n", "1e900", "-o", "nowhere/a.png"), "Cannot write"),
        (("--plot", "a.txt"), ".png, .svg or .pdf"),
        (("--plot", "a.png", "-o", "a.png"), "same file"),
    ],
)
def test_a_drawing_that_cannot_be_made_is_refused_before_the_run(tmp_path, arguments, words):
    assert_refused(hyperlife("run", "glider", *arguments, cwd=tmp_path), words)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("absent", "arguments", "words"),
    [
        ("matplotlib", ("run", "glider", "--plot", "a.png"), "[plot]"),
        ("av", ("run", "glider", "-o", "a.mp4"), "[video]"),
        ("uvicorn", ("view",), "[web]"),
    ],
)
def test_a_missing_extra_is_named(tmp_path, absent, arguments, words):
    script = f"import sys; sys.modules[{absent!r}] = None; from hyperlife._cli import main; main()"
    command = [sys.executable, "-c", script, *arguments]
    assert_refused(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True), words)


def test_a_webp_holds_every_frame_exactly(tmp_path):
    arguments = ("glider", "-n", 5, "--style", "plain", "--scale", 3, "--fps", 10)
    path = drawn(tmp_path, *arguments, suffix="webp")
    assert [black_cells(frame, 3) for frame in frames_of(path)] == [
        naive.step(GLIDER_CELLS, generations=generation) for generation in range(6)
    ]
    image = Image.open(path)
    image.load()
    assert (image.info["loop"], image.info["duration"]) == (0, 100)


def test_an_mp4_with_odd_sides_holds_every_frame(tmp_path):
    animate(Universe(GLIDER), 8, style="plain", scale=9, fps=4).save(tmp_path / "run.mp4")
    with av.open(tmp_path / "run.mp4") as video:
        frames = [frame.to_ndarray(format="gray")[4::9, 4::9] for frame in video.decode()]
        assert (video.duration, video.streams[0].format.name) == (2_250_000, "yuv420p")
    assert [{(x, y) for y, x in np.argwhere(frame < 128)} for frame in frames] == [
        naive.step(GLIDER_CELLS, generations=generation) for generation in range(9)
    ]


@pytest.mark.parametrize(
    ("universe", "options"),
    [
        (Universe(GLIDER, dimensions=4), {}),
        (Universe(GLIDER, dimensions=3), {"angle": 100}),
        (Universe(GLIDER, rule="B2/S34H"), {}),
        (Universe(GLIDER, rule="345/2/4", size=(8, 6), edges="klein"), {"theme": "dark"}),
        (Universe(Pattern.random((1500, 300), seed=1).rotate(), engine="general"), {}),
    ],
)
def test_a_pdf_looks_like_its_png(tmp_path, universe, options):
    animation = animate(universe, 1, **options)
    for name in ("a.pdf", "a.png"):
        animation.save(tmp_path / name)
    [page] = pypdfium2.PdfDocument(tmp_path / "a.pdf")
    images = page.render().to_pil(), Image.open(tmp_path / "a.png")
    pdf, png = (np.array(image.convert("RGB").reduce(8), int) for image in images)
    assert abs(pdf - png).max() < 70
    assert "Generation 1" in page.get_textpage().get_text_bounded()


@pytest.mark.parametrize("options", [{}, {"size": (9, 7), "edges": "wrap"}])
def test_follow_keeps_a_ship_whole_and_in_one_place(options):
    animation = animate(Universe(GLIDER, **options), 40, every=4, follow=True, style="plain")
    for frame in frames_of(BytesIO(animation.gif)):
        assert (frame.size, black_cells(frame, 24, (-2, -2))) == ((168, 168), GLIDER_CELLS)


def test_an_angle_turns_the_cubes_and_their_axes(tmp_path):
    def picture(pattern, **options):
        animate(Universe(pattern), 0, style="cubes", **options).save(tmp_path / "cubes.svg")
        return (tmp_path / "cubes.svg").read_text()

    cubes = Pattern([(0, 0, 0), (3, 0, 0), (3, 1, 0), (0, 0, 2)])
    assert picture(cubes, angle=360) == picture(cubes) != picture(cubes, angle=20)
    for turns in (1, 2, 3):
        turned = picture(cubes, angle=90 * turns, bare=True).partition("</title>")[2]
        assert turned == picture(cubes.rotate(turns), bare=True).partition("</title>")[2]

    def places(svg):
        return {t.text: int(t.get("x")) for t in ElementTree.fromstring(svg).iter(f"{SVG}text")}

    front, back = (places(picture(cubes.shift(10), angle=angle)) for angle in (0, 180))
    assert front["10"] < front["x=13"] and back["10"] > back["x=13"]
    assert "z=2" not in places(picture(cubes, angle=(0, 90)))


@pytest.mark.parametrize("arguments", [("-d", 4), ("-d", 3, "--style", "cubes"), ("--each",)])
def test_a_bare_picture_has_cells_and_no_words(tmp_path, arguments):
    svg = drawn(tmp_path, "glider", "--bare", *arguments).read_text()
    assert "<text" not in svg and "<polyline" not in svg
    assert 'class="live"' in svg or "<use" in svg


def test_each_gives_a_strip_of_generations(tmp_path):
    path = drawn(tmp_path, "glider", "-n", 5, "--every", 2, "--each")
    words = words_of(svg := path.read_text())
    assert words[:8:2] == [f"Generation {generation}" for generation in (0, 2, 4, 5)]
    paths = ElementTree.fromstring(svg).iterfind(f".//{SVG}path[@class='live']")
    assert [
        {(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", each.get("d"))} for each in paths
    ] == [naive.step(GLIDER_CELLS, generations=generation) for generation in (0, 2, 4, 5)]
    inline = animate(Universe("glider"), 5, every=2, each=True)._repr_html_()
    assert base64.b64encode(svg.encode()).decode() in inline


def test_a_strip_s_generations_stand_farther_apart_than_their_layers(tmp_path):
    path = drawn(tmp_path, "glider", "-d", 3, "--each", "--bare", "--scale", 20, suffix="png")
    pixels = np.asarray(Image.open(path).convert("L"))
    is_paper = "".join(".#"[int(column.min() < 255)] for column in pixels.T)
    *_, between_layers, between_generations = sorted(map(len, re.findall(r"#(\.+)", is_paper)))
    assert between_generations > 4 * between_layers


def test_a_strip_is_not_read_back_as_one_pattern(tmp_path):
    with pytest.raises(HyperlifeError):
        load(drawn(tmp_path, "glider", "--each", "--style", "plain", suffix="png"))


@pytest.mark.parametrize(
    ("rule", "step"),
    [
        ("B1/S1", lambda left, own, right: left ^ right),
        ("B0/S2", lambda left, own, right: left == own == right),  # the background flashes
    ],
)
def test_a_picture_of_a_run_in_one_dimension_is_its_space_time_diagram(tmp_path, rule, step):
    (tmp_path / "line.csv").write_text("x\n0\n")
    arguments = (tmp_path / "line.csv", "--rule", rule, "-n", 9, "--style", "plain", "--scale", 1)
    diagram = np.array(Image.open(drawn(tmp_path, *arguments, suffix="png"))) == 0
    row = [x == 0 for x in range(-40, 41)]
    for drawn_row in diagram.tolist():
        assert drawn_row == row[40 - len(drawn_row) // 2 :][: len(drawn_row)]
        row = [bool(step(row[x - 1], row[x], row[(x + 1) % 81])) for x in range(81)]
    assert len(diagram) == 10 and diagram.shape[1] >= 19
    last = frames_of(drawn(tmp_path, *arguments, suffix="gif"))[-1]
    assert np.array_equal(np.array(last.convert("L")) == 0, diagram)


def test_a_shaded_diagram_keeps_one_scale_as_it_widens():
    def line(generation, cells):
        return Document(Pattern.from_array(cells)._cells, generation=generation)

    # Half full and ever wider, so that each row is sampled at another zoom.
    rows = [line(n, np.arange(width) % 2) for n, width in enumerate((64, 5000, 20_000))]
    film = Film(rows[0], "png", Look(), 2)
    for row in rows:
        film.add(row)
    assert (film.scene(2).elements[0].tones[:, :2] == 255).all()
