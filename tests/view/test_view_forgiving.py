"""The page under a student's hands, in Chromium: slips, fingers, small screens and new rules."""

import signal

import naive
import numpy as np
import pytest
from browsing import (
    CELL,
    GLIDER,
    Tab,
    chromium,
    drag,
    live_pixels,
    middle,
    moved,
    pixels,
    point_at,
    point_at_cell,
    seen,
    serving,
    touch,
)
from playwright.sync_api import expect
from support import program

from hyperlife import Pattern, Universe

HOME = moved(GLIDER, -1, -1)


@pytest.fixture(scope="module")
def browser():
    with chromium(program("chromium")) as found:
        yield found


@pytest.fixture
def tab(browser, url, request):
    opened = Tab(browser, url, **getattr(request, "param", {}))
    yield opened
    assert opened.complaints == []
    opened.page.context.close()


on_a_phone = pytest.mark.parametrize(
    "tab", [{"width": 600, "height": 900, "has_touch": True, "is_mobile": True}], indirect=True
)


def focus(tab):
    return tab.evaluate("document.activeElement.id || document.activeElement.textContent")


def test_undo_and_redo_by_button_and_by_key_and_a_reload_keeps_all(tab):
    drag(tab, (3, 3), (5, 3))
    drawn = HOME | {(3, 3), (4, 3), (5, 3)}
    assert (seen(tab), tab.page.is_visible("#edited")) == (drawn, True)
    tab.click("Undo")
    assert (seen(tab), tab.page.is_visible("#edited")) == (HOME, False)
    tab.click("Redo")
    tab.enter("Rule", "Seeds")
    tab.press("Control+z")  # from within the field
    assert tab.page.input_value("#rule") == "B3/S23"
    tab.click("Clear")
    tab.press("Control+z", "Control+Shift+z")
    assert seen(tab) == set()
    tab.press("Control+z", "n", "n", "t")
    tab.click("Back")
    before = pixels(tab)
    tab.page.reload()
    tab.settle()
    assert (tab.number("generation"), tab.page.get_attribute("html", "data-theme")) == (1, "dark")
    assert np.array_equal(pixels(tab), before)
    tab.press("Control+y")
    assert tab.number("population") == 0


@on_a_phone
def test_a_finger_pans_two_zoom_and_a_tap_explains(tab):
    touch(tab, [(0, 0)], [(1, 1)], [(3, 2)])
    assert seen(tab) == moved(HOME, 3, 2)
    touch(tab, [(2, 2)])
    expect(tab.page.locator("#card-fate")).to_have_text("Is born")
    touch(tab, [(-5, -5)])
    assert not tab.page.is_visible("#card")
    touch(tab, [(2, 2)])
    expect(tab.page.locator("#card")).to_be_visible()
    tab.page.get_by_role("button", name="Move").tap()
    assert not tab.page.is_visible("#card")
    area = live_pixels(tab).sum()
    touch(tab, [(2, 2)], [(2, 2), (4, 2)], [(1.5, 2), (4.5, 2)], [(1, 2), (5, 2)])
    assert live_pixels(tab).sum() == pytest.approx(4 * area, rel=0.15)
    assert (tab.number("population"), tab.page.is_visible("#edited")) == (5, False)


@on_a_phone
def test_a_finger_draws_only_by_choice_and_a_pinch_never_does(tab):
    tab.page.get_by_role("button", name="Draw").tap()
    touch(tab, [(3, 3)])
    touch(tab, [(3, 5)], [(5, 5)])
    assert seen(tab) == HOME | {(3, 3), (3, 5), (4, 5), (5, 5)}
    # The first finger slides before the second lands.
    touch(tab, [(-4, -4)], [(-5, -4)], [(-5, -4), (2, -4)], [(-6, -4), (3, -4)])
    assert tab.number("population") == 9


_FAULTS_OF_LAYOUT = """(() => {
    const cells = window.cells.getBoundingClientRect();
    const faults = [...document.querySelectorAll("button, input, select, #caption, #states")]
        .filter((control) => control.checkVisibility() && !control.parentNode.closest("#states"))
        .filter((control) => {
            const { left, right, top, bottom } = control.getBoundingClientRect();
            const across = left < cells.right && right > cells.left;
            const covers = across && top < cells.bottom && bottom > cells.top;
            return covers || left < 0 || right > innerWidth;
        })
        .map((control) => control.outerHTML);
    if (document.documentElement.scrollWidth > innerWidth) faults.push("The page is too wide.");
    if (cells.height < 280 || cells.bottom + scrollY > innerHeight) faults.push("Cells are cut.");
    return faults;
})()"""


def test_no_control_covers_a_tile_or_leaves_the_screen(tab):
    def check_every_size():
        for width, height in ((320, 568), (375, 667), (844, 390), (1024, 640)):
            tab.page.set_viewport_size({"width": width, "height": height})
            tab.page.wait_for_function("() => cells.width == stage.clientWidth")
            tab.settle()
            assert tab.evaluate(_FAULTS_OF_LAYOUT) == [], (width, height)
            assert "Only" not in tab.text("caption")  # every layer is there

    tab.press("4")
    tab.jump(10)
    check_every_size()
    tab.enter("Rule", "4-7/6-8/10/M")
    tab.click("One layer")
    check_every_size()


@pytest.mark.parametrize(("generation", "population"), [(1, 29), (6, 848)])
def test_a_click_on_a_tile_opens_it_and_draws_nothing(tab, generation, population):
    tab.press("4")
    tab.jump(generation)
    y, x = np.argwhere(live_pixels(tab))[0].tolist()
    point_at(tab, x, y)
    expect(tab.page.locator("#card-hint")).to_have_text("Click to open this layer.")
    layer = tab.text("card-place").split(", ")[2:]
    box = tab.page.locator("#marks").bounding_box()
    tab.page.mouse.dblclick(box["x"] + x, box["y"] + y)
    tab.settle()
    assert tab.page.inner_text("#views [aria-pressed=true]") == "One layer"
    assert tab.text("sliders").replace(" ", "").replace("−", "-").split() == layer
    assert (tab.number("population"), tab.page.is_visible("#edited")) == (population, False)


def test_tiles_stay_apart_when_zoomed_in(tab):
    def frame_pixels():
        """Grey, and darker than any dead cell."""
        return ((pixels(tab).max(axis=2) < 200) & ~live_pixels(tab)).sum(axis=1).max()

    tab.press("4")
    tab.jump(6)
    assert frame_pixels() < 200
    tab.press("+", "+", "+", "+")
    assert frame_pixels() > 400


def test_a_held_key_goes_back_once_for_each_press(tab):
    tab.choose("Built-in patterns", "r-pentomino")
    tab.jump(600)
    for _ in range(20):
        tab.page.keyboard.down("b")
    tab.page.keyboard.up("b")
    tab.settle()
    assert tab.number("generation") == 580


def test_shaded_cells_say_to_zoom_in(tab):
    point_at_cell(tab, 2, 2)
    tab.page.mouse.wheel(0, 2000)
    expect(tab.page.locator("#card-hint")).to_contain_text("Zoom in")
    drag(tab, (2, 2), (2, 2))
    expect(tab.page.locator("#card-hint")).to_be_visible()
    assert tab.number("population") == 5


def test_a_refused_rule_stays_in_sight_and_nothing_plays(tab):
    tab.page.fill("#rule", "HighLfe")
    tab.choose("Edges", "wrap")
    tab.click("Play")
    tab.click("Fit")
    tab.click("Undo")
    tab.click("Step")
    assert "'HighLfe' is not supported" in tab.text("message-text")
    assert (tab.page.input_value("#rule"), focus(tab)) == ("HighLfe", "rule")
    assert (tab.text("play-label"), tab.number("generation")) == ("Play", 0)
    tab.page.fill("#rule", "HighLife")
    tab.click("Step")
    assert (tab.page.is_visible("#message"), tab.number("generation")) == (False, 1)
    tab.page.fill("#rule", "B36/S2")
    tab.press("Escape")
    assert (tab.page.input_value("#rule"), tab.number("generation")) == ("B36/S23", 1)
    tab.enter("Board", "50,50")
    tab.press("Escape")
    assert (tab.page.is_visible("#message"), tab.page.input_value("#size")) == (False, "")


def test_keys_go_where_they_are_meant(tab):
    tab.page.focus("#classics")
    tab.choose("Built-in patterns", "pulsar")
    tab.press("n", "r")
    assert (tab.text("name"), tab.number("generation")) == ("pulsar", 0)
    tab.page.focus("#classics")
    tab.choose("Built-in patterns", "glider")
    tab.press("Space")
    assert tab.text("play-label") == "Pause"
    tab.press("Space", "4")
    tab.page.get_by_role("button", name="Layers").focus()
    tab.press("ArrowRight", "Enter")
    assert tab.page.inner_text("#views [aria-pressed=true]") == "Cubes"
    tab.jump(1)
    assert (focus(tab), tab.page.is_visible("#edited")) == ("play", False)
    tab.press("v")
    assert tab.evaluate("document.querySelector(':focus-visible').id") == "marks"
    tab.page.focus("#gallery")
    tab.press("4", "4", "5")
    assert (tab.text("name"), tab.page.input_value("#dimensions")) == ("445", "3")


def test_cubes_heed_shift_and_enter_and_forget_their_zoom(tab):
    tab.press("3")
    home = live_pixels(tab)
    tab.page.focus("#marks")
    tab.press("Enter")
    assert tab.number("population") == 6
    tab.press("Control+z", "f", "Shift+ArrowRight", "Escape")
    turned = live_pixels(tab)
    tab.press("f", *["ArrowRight"] * 4, "Escape")
    assert np.array_equal(live_pixels(tab), turned)
    assert not np.array_equal(home, turned)
    tab.page.reload()
    tab.settle()
    assert np.array_equal(live_pixels(tab), turned)
    tab.press("+", "+")
    tab.paste("glider")
    assert np.array_equal(live_pixels(tab), home)


def test_a_stalled_server_offers_no_cancel_and_its_end_is_told_for_good(browser):
    with serving("--engine", "general") as (server, address):
        tab = Tab(browser, address)
        tab.press(">", ">", ">", "Space")
        server.send_signal(signal.SIGSTOP)
        try:
            expect(tab.page.locator("#working-text")).to_have_text("Working…", timeout=30_000)
            assert (tab.page.is_visible("#working"), tab.page.is_visible("#cancel")) == (
                True,
                False,
            )
        finally:
            server.send_signal(signal.SIGCONT)
        tab.page.clock.install()
        server.send_signal(signal.SIGTERM)
        expect(tab.page.locator("#ended")).to_be_visible(timeout=30_000)
        tab.page.clock.run_for(5000)
        assert not tab.page.is_visible("#working")
        enabled = tab.page.locator(":is(footer, aside, .bar) :enabled:not(option, optgroup)")
        assert enabled.all_inner_texts() == ["Download"]
        with tab.page.expect_download() as download:
            tab.click("Save")
        saved = Universe(download.value.path().read_text())
        assert (saved.generation, saved.population) == (tab.number("generation"), 5)
        tab.page.context.close()
        server.wait(30)


def test_states_have_the_colours_of_their_key_and_can_be_drawn(tab):
    def colour_of(i, j):
        x, y = middle(tab)
        return "rgb({}, {}, {})".format(*pixels(tab)[y + CELL * j, x + CELL * i])

    tab.enter("Rule", "Star Wars")
    key = tab.evaluate("[...document.querySelectorAll('#states i')].map((i) => i.style.background)")
    assert len(set(key)) == 4
    tab.click("3")
    drag(tab, (3, 3), (3, 3))
    tab.press("s", "s", "s")
    drag(tab, (4, 3), (4, 3))
    assert [colour_of(*cell) for cell in ((5, 3), (1, 1), (4, 3), (3, 3))] == key
    expect(tab.page.locator("#card-fate")).to_have_text("Ages to state 3")


def test_a_hexagon_is_painted_where_it_is_drawn(tab):
    tab.click("Clear")
    tab.enter("Rule", "B2/S34H")
    x, y = middle(tab)
    point_at(tab, x + 95, y - 70)
    tab.page.mouse.down()
    tab.page.mouse.up()
    tab.settle()
    live = live_pixels(tab)
    assert live[y - 70, x + 95]
    widths = live.sum(axis=1)[live.any(axis=1)]
    assert widths[0] < 6 and widths[-1] < 6 and widths.max() == CELL - 1


def test_a_live_background_is_painted_alive(tab):
    tab.enter("Rule", "B012345678/S")
    tab.click("Step")
    assert set(np.ndindex(19, 19)) - moved(seen(tab), 9, 9) == moved(HOME, 9, 9)
    assert tab.text("population-label").lower() == "dead cells"


def copied(tab):
    """The selection or the whole pattern, by way of the clipboard."""
    tab.evaluate("navigator.clipboard.writeText('')")
    tab.press("Control+c")
    return Pattern(tab.page.wait_for_function("() => navigator.clipboard.readText()").json_value())


with_a_clipboard = pytest.mark.parametrize(
    "tab", [{"permissions": ["clipboard-read", "clipboard-write"]}], indirect=True
)


@with_a_clipboard
def test_two_gliders_are_set_on_a_collision_course(tab):
    tab.click("Select")
    drag(tab, (-1, -1), (1, 1))
    assert set(copied(tab)) == GLIDER
    tab.press("Control+v")
    drag(tab, (0, 0), (5, 1))
    tab.press("x", "ArrowRight", "ArrowUp")
    assert tab.number("population") == 5
    tab.press("Enter")
    both = HOME | {(6 - x, y) for x, y in HOME}
    assert (seen(tab), tab.text("name")) == (both, "Untitled")
    tab.jump(20)
    assert tab.number("population") == len(naive.step(both, generations=20)) != 10


@with_a_clipboard
def test_two_gliders_in_space_are_set_on_a_collision_course(tab):
    tab.choose("Built-in patterns", "glider-4555")
    assert "z=1" in tab.text("layer-key") and "Draw in" in tab.text("caption")
    tab.click("Add")
    tab.choose("Built-in patterns", "glider-4555")
    assert "arrow keys" in tab.text("caption")
    tab.press("Shift+ArrowDown", "y", "PageUp")
    tab.choose("Plane to turn, flip and move in", "xz")
    tab.click("Flip left to right")
    tab.click("Place")
    ship = Pattern("glider-4555")
    both = ship | ship.flip(0).flip(1).shift(3, 9, 1)
    assert copied(tab) == both
    tab.click("Layers")
    tab.click("Next z")
    assert tab.text("sliders") == "z = 2"
    tab.jump(24)
    assert tab.number("population") == both.after(24, engine="general").population != 20


@on_a_phone
def test_a_finger_selects_moves_turns_and_stamps(tab):
    def tap(name):
        tab.page.get_by_role("button", name=name, exact=True).tap()
        tab.settle()

    tap("Select")
    touch(tab, [(-1, 1)], [(0, 1)], [(1, 1)])
    tap("Turn clockwise")
    touch(tab, [(0, 1)], [(2, 2)], [(4, 3)])
    column = {(4, 2), (4, 3), (4, 4)}
    assert seen(tab) == {(0, -1), (1, 0)} | column
    tap("Stamp")
    touch(tab, [(-4, 3)])
    tap("Place")
    assert seen(tab) == {(0, -1), (1, 0)} | column | moved(column, -8, 0)


@on_a_phone
def test_a_piece_added_on_a_phone_comes_into_sight_with_its_buttons(tab):
    tab.page.set_viewport_size({"width": 390, "height": 760})
    tab.click("Add")
    tab.choose("Built-in patterns", "block")
    for part in ("#place", "#marks"):
        expect(tab.page.locator(part)).to_be_in_viewport(ratio=0.9)


def test_the_keyboard_alone_selects_and_deletes(tab):
    tab.press("e")
    tab.page.focus("#marks")
    tab.press("Enter", "Shift+ArrowRight", "Shift+ArrowDown", "Delete")
    assert seen(tab) == {(0, -1), (-1, 1)}
    tab.press("Control+z", "Shift+Delete", "Escape", ">")
    assert (seen(tab), tab.text("speed-value")) == ({(1, 0), (0, 1), (1, 1)}, "15/s")


def test_reverse_can_be_cancelled(tab):
    tab.paste(Pattern.random((60, 60), seed=1).to_text())
    before = tab.number("population")
    tab.page.click("#reverse")
    expect(tab.page.locator("#working-text")).to_contain_text("predecessor")
    tab.click("Cancel")
    assert (tab.page.is_visible("#working"), tab.number("population")) == (False, before)
