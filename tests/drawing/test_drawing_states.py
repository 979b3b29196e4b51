"""Pictures of the rules and surfaces past Life's: states, hexagons, seams and live backgrounds."""

import xml.etree.ElementTree as ElementTree
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence

from hyperlife import HyperlifeError, Pattern, Universe, animate, load
from hyperlife._api.universe import inside
from hyperlife._drawing.colours import state_colours
from hyperlife._drawing.images import save_image
from hyperlife._drawing.look import Look
from hyperlife._drawing.scene import hexagon_middle

SVG = "{http://www.w3.org/2000/svg}"


def soup(rule, generations, size=(12, 9), **options):
    universe = Universe(Pattern.random(size, 0.4, 1), rule=rule, engine="general", **options)
    universe.step(generations)
    return universe


def drawn(universe, path, **look):
    save_image(inside(universe).document(), path, Look(**look))
    if path.suffix == ".svg":
        return ElementTree.parse(path).getroot()
    return np.array(Image.open(path).convert("RGB"))


def words(svg):
    return [text.text for text in svg.iter(f"{SVG}text")]


def colours_in(pixels):
    return set(map(tuple, pixels.reshape(-1, 3).tolist()))


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_each_cell_has_its_states_colour(suffix, tmp_path):
    universe = soup("345/2/5", 5, edges="wrap")
    colours = np.array([(255, 255, 255), *state_colours(universe.rule, 5)[1:]])
    assert len(universe.pattern.states) == len(colours_in(colours)) - 1 == 4
    pixels = drawn(universe, tmp_path / f"a.{suffix}", style="plain", scale=1)
    assert np.array_equal(pixels, colours[universe.to_array()])


def test_an_svg_has_the_rules_own_colours_and_a_key(tmp_path):
    universe = Universe("x = 5, y = 1, rule = WireWorld\nBA3C!")
    svg = drawn(universe, tmp_path / "a.svg")
    paths = (path for path in svg.iter(f"{SVG}path") if path.get("class") == "live")
    squares = {path.get("fill"): path.get("d").count("M") for path in paths}
    assert squares == {"#286ef0": 1, "#e14632": 1, "#e1af28": 3}
    assert {swatch.get("fill") for swatch in svg.iter(f"{SVG}polygon")} == set(squares)
    assert {"1 head", "2 tail", "3 wire"} <= set(words(svg))


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("rule", ["/2/3", "345/2/10", "LifeSuper", "LifeInvestigator"])
def test_no_two_states_share_a_colour(rule, theme):
    colours = state_colours(rule, 2, theme)
    assert len(set(colours)) == len(colours) == Universe("#", rule=rule).rule.states


@pytest.mark.parametrize(("rule", "style"), [("/2/3", None), ("/2/3", "plain"), ("B0/S", "plain")])
def test_a_picture_that_would_lose_states_or_a_background_is_not_read_back(rule, style, tmp_path):
    drawn(soup(rule, 1), tmp_path / "a.png", style=style)
    with pytest.raises(HyperlifeError):
        load(tmp_path / "a.png")


def test_a_live_background_is_drawn_alive_in_just_its_own_frames():
    universe = Universe("##", rule="B012345678/S", engine="general")
    gif = Image.open(BytesIO(animate(universe, 2, style="plain", scale=1).gif))
    frames = [np.array(frame.convert("L")) < 128 for frame in ImageSequence.Iterator(gif)]
    pair = np.pad([[True, True]], 2)
    assert np.array_equal(frames, [pair, ~pair, pair])


def test_a_long_gif_of_states_is_shaded_alike_once_it_outgrows_its_frame():
    universe = Universe("x = 2, y = 2, rule = /2/3\nBA$BA!", engine="general")
    gif = Image.open(BytesIO(animate(universe, 1100, every=1100, style="plain").gif))
    first, last = (np.array(frame.convert("L")) for frame in ImageSequence.Iterator(gif))
    assert np.array_equal(first, last[:, ::-1])


def test_hexagons_lie_half_a_cell_left_of_those_above(tmp_path):
    universe, scale = soup("34/2/4H", 3, edges="dead"), 20
    pixels = drawn(universe, tmp_path / "a.png", scale=scale)
    colours = state_colours(universe.rule, 4)
    left, top = 24, 56  # of the picture on its page
    for (y, x), state in np.ndenumerate(universe.to_array()):
        across, down = (int(scale * at) for at in hexagon_middle(x, y, 9))
        assert tuple(pixels[top + down, left + across]) == colours[state]
    assert hexagon_middle(0, 1, 9)[0] == hexagon_middle(0, 0, 9)[0] - 0.5
    paths = drawn(universe, tmp_path / "a.svg").iter(f"{SVG}path")
    assert sum(path.get("d").count("M") for path in paths) == 12 * 9


@pytest.mark.parametrize(
    ("options", "said", "arrows"),
    [
        ({"rule": "B3/S23:K9*,8"}, "on a Klein bottle :K9*,8; x=0..8, y=0..7", 4),
        ({"rule": "B3/S23:T9+2,8"}, "on a shifted torus :T9+2,8", 4),
        ({"size": (9, None), "edges": "wrap"}, "on a tube 9xinf; x=0..8, y=0..2", 2),
        ({"size": (None, 8)}, "on a strip infx8; x=0..2, y=0..7", 0),
    ],
)
def test_a_surface_is_named_and_its_joined_edges_marked(options, said, arrows, tmp_path):
    svg = drawn(Universe("glider", **options), tmp_path / "a.svg")
    assert said in svg.find(f"{SVG}title").text
    shafts = [line for line in svg.iter(f"{SVG}polyline") if line.get("points").count(",") == 2]
    assert len(shafts) == arrows


def test_cubes_have_axes_and_a_key_to_layers_or_states(tmp_path):
    universe = Universe("glider", dimensions=3, engine="general")
    universe.step(2)
    x, y, _ = universe.pattern.bounds
    said = words(drawn(universe, tmp_path / "a.svg", style="cubes"))
    assert {f"x={x[-1]}", str(x[0]), f"y={y[-1]}", "z=2", "-2", "z=0", "z=-2 and 2"} <= set(said)

    universe = soup("445", 3, size=(5, 5, 5))
    assert {"1 alive", "2 ageing", "3", "4"} <= set(
        words(drawn(universe, tmp_path / "b.svg", style="cubes"))
    )
    for suffix in ("png", "gif"):
        pixels = drawn(universe, tmp_path / f"b.{suffix}", style="cubes")
        assert set(state_colours("445", 5)[1:]) <= colours_in(pixels[: len(pixels) * 2 // 3])


def test_a_console_gets_a_png_with_the_states():
    universe = soup("/2/3", 1)
    pixels = np.array(Image.open(BytesIO(universe._repr_png_()), formats=["PNG"]))
    assert set(state_colours("/2/3", 3)) <= colours_in(pixels)
