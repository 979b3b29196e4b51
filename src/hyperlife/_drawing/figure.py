"""A film's pictures with their margin, a headline above and the details below."""

import textwrap
from collections.abc import Iterator

from .._base.text import brief, counted
from .._space import axis_name, spell_size, volume
from .colours import Theme, state_names
from .film import Film, Shot
from .layouts import layer_key
from .sampling import cube_side
from .scene import Element, Inset, Legend, Polygon, Scene, Text, evenly, text_width

_MARGIN = 24
_HEADING_SIZE = 18
_DETAIL_SIZE = 12
_DETAIL_LINE = 17
_NARROWEST = 240
_SWATCH = 12
_MOST_AXES_SAID = 6
_MOST_STATES_IN_A_KEY = 32
_STRIP_WIDTH = 1500
_STRIP_GAP = 16
_LAYERED_STRIP_GAP = 56  # plainly more than that between the layers of one generation


class Captioner:
    """Makes figures of a film, all of one size. A bare or plain one has no margin and no words."""

    def __init__(self, film: Film, *, only_ascii: bool = False) -> None:
        self._film = film
        self._has_words = not (film.look.bare or film.style == "plain")
        name = film.name[:200] if film.name.isascii() or not only_ascii else ""
        self._details = "; ".join(filter(None, (name, *_details(film))))
        self._legend = _legend(film)
        self._headlines = [_headline(film, shot) for shot in film.shots]
        self._headline_room = max(
            text_width("   ".join(line), _HEADING_SIZE) for line in self._headlines
        )

    def frame(self, index: int, heading: str | None = None) -> Scene:
        picture, theme = self._film.scene(index), self._film.theme
        own_heading, population = self._headlines[index]
        heading = heading or own_heading
        if self._has_words:
            width = max(picture.width, self._headline_room, _NARROWEST)
            baseline = _HEADING_SIZE - 4
            elements: list[Element] = [
                Text((0, baseline), heading, _HEADING_SIZE, theme.ink),
                Text((width, baseline), population, _HEADING_SIZE, theme.hue(0), "end"),
                Inset(((width - picture.width) // 2, baseline + 18), picture.elements),
            ]
            picture = Scene(width, baseline + 18 + picture.height, theme.paper, elements)
        return self._captioned(picture, f"{heading}, {population}")

    def still(self) -> Scene:
        """The whole film in one picture."""
        return self._strip() if self._film.is_strip else self.frame(len(self._film.shots) - 1)

    def _strip(self) -> Scene:
        film, theme = self._film, self._film.theme
        pictures = [film.scene(index) for index in range(len(film.shots))]
        width, top = pictures[0].width, 0
        if self._has_words:
            words = (text for line in self._headlines for text in line)
            width = max(width, *(text_width(text, _DETAIL_SIZE) for text in words))
            top = 2 * _DETAIL_LINE + 2
        is_layered = film.style == "layers" and volume(film.box[2:]) > 1
        gap = _LAYERED_STRIP_GAP if is_layered else _STRIP_GAP
        across, down = width + gap, top + pictures[0].height + gap
        rows = -(-len(pictures) // max(1, _STRIP_WIDTH // across))
        columns = -(-len(pictures) // rows)
        # White pictures need grey between them.
        paper = theme.tile if film.style == "plain" else theme.paper
        strip = Scene(columns * across - gap, rows * down - gap, paper)
        for index, picture in enumerate(pictures):
            x, y = index % columns * across, index // columns * down
            strip.elements.append(Inset((x, y + top), picture.elements))
            if self._has_words:
                heading, population = self._headlines[index]
                strip.elements += (
                    Text((x, y + _DETAIL_SIZE), heading, _DETAIL_SIZE, theme.ink),
                    Text((x, y + top - 8), population, _DETAIL_SIZE, theme.muted),
                )
        return self._captioned(strip, f"{len(pictures)} generations")

    def _captioned(self, picture: Scene, summary: str) -> Scene:
        description, theme = f"{summary}. {self._details}", self._film.theme
        if not self._has_words:
            picture.description = description
            return picture
        width = max(picture.width, _NARROWEST)
        lines = textwrap.wrap(self._details, 100 * width // text_width(" " * 100, _DETAIL_SIZE))
        key, key_height = _key(self._legend, width, _MARGIN + picture.height + 12, theme)
        bottom = _MARGIN + picture.height + 8 + key_height
        elements = [
            Inset((_MARGIN, _MARGIN), picture.elements),
            *key,
            *(
                Text((_MARGIN, bottom + number * _DETAIL_LINE), line, _DETAIL_SIZE, theme.muted)
                for number, line in enumerate(lines, 1)
            ),
        ]
        height = bottom + len(lines) * _DETAIL_LINE + _MARGIN
        return Scene(width + 2 * _MARGIN, height, theme.paper, elements, description)


def _headline(film: Film, shot: Shot) -> tuple[str, str]:
    """A shot's heading, and its population."""
    first = film.shots[0]
    population = counted(shot.population, "dead cell" if shot.background else "cell")
    if film.is_diagram and shot is not first:
        heading = f"Generations {brief(first.generation)} to {brief(shot.generation)}"
        return heading, f"{population} in the last"
    return f"Generation {brief(shot.generation)}", population


def _details(film: Film) -> Iterator[str]:
    yield from film.settings
    yield ", ".join(_ranges(film)) + " from the pattern's middle" * film.look.follow
    if film.is_diagram:
        yield "time runs down" + f", {brief(film.every)} generations a row" * (film.every > 1)
    if film.style == "cubes" and cube_side(film.box) > 1:
        yield f"{spell_size([cube_side(film.box)] * 3)} cells a cube"
    if film.style == "cubes" and any(shot.background for shot in film.shots):
        yield "cubes are the cells that differ from the background"
    if film.zoom:
        yield f"shaded by density in squares of 2^{film.zoom} cells a side"
    if not film.shows_cells and any(shot.population for shot in film.shots):
        yield "no live cell is in this slice"


def _ranges(film: Film) -> Iterator[str]:
    """Those that no label gives, and those that leave cells out."""
    for axis, (shown, used) in enumerate(zip(film.box, film.whole or film.box, strict=True)):
        if axis >= _MOST_AXES_SAID and shown == range(1):
            continue
        if used.start < shown.start or used.stop > shown.stop:
            yield f"{axis_name(axis)}={_ends(shown)} of {_ends(used)}"
        elif film.style != "layers" or axis < 2 or (axis > 2 and len(shown) == 1):
            yield f"{axis_name(axis)}={_ends(shown)}"
    if range(1) in film.box[_MOST_AXES_SAID:]:
        yield "other axes at 0"


def _ends(cells: range) -> str:
    last = cells.stop - 1
    return brief(last) if last == cells.start else f"{brief(cells.start)}..{brief(last)}"


def _legend(film: Film) -> Legend:
    if len(film.states) > 2 and not film.zoom:
        names = dict(enumerate(state_names(film.rule) if film.rule.states > 2 else ()))
        return [
            (film.states[state], f"{state} {names.get(state, '')}".strip())
            for state in evenly(sorted(film.states_seen - {0}), _MOST_STATES_IN_A_KEY)
        ]
    return layer_key(film.box, film.theme) if film.style == "cubes" and not film.states else []


def _key(key: Legend, width: int, top: int, theme: Theme) -> tuple[list[Element], int]:
    """Swatches with their words, in as many lines as they need, and the height of those."""
    elements: list[Element] = []
    x, y = 0, top
    for colour, words in key:
        length = _SWATCH + 5 + text_width(words, _DETAIL_SIZE)
        if x and x + length > width:
            x, y = 0, y + _DETAIL_LINE
        left, right = _MARGIN + x, _MARGIN + x + _SWATCH
        square = ((left, y), (right, y), (right, y + _SWATCH), (left, y + _SWATCH))
        label = Text((right + 5, y + _SWATCH - 1), words, _DETAIL_SIZE, theme.muted)
        elements += Polygon(square, colour), label
        x += length + 12
    return elements, (y - top + _DETAIL_LINE + 4) * bool(key)
