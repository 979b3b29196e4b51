"""A film's pictures with their margin, a headline above and the details below."""

import textwrap

from .._space import volume
from .colours import Theme
from .film import Film
from .scene import Element, Inset, Legend, Polygon, Scene, Text, text_width

_MARGIN = 24
_HEADING_SIZE = 18
_DETAIL_SIZE = 12
_DETAIL_LINE = 17
_NARROWEST = 240
_SWATCH = 12
_STRIP_WIDTH = 1500
_STRIP_GAP = 16
_LAYERED_STRIP_GAP = 56  # plainly more than that between the layers of one generation


class Captioner:
    """Makes figures of a film, all of one size. A bare or plain one has no margin and no words."""

    def __init__(self, film: Film, *, only_ascii: bool = False) -> None:
        self._film = film
        self._has_words = not (film.look.bare or film.style == "plain")
        name = film.name[:200] if film.name.isascii() or not only_ascii else ""
        self._details = "; ".join(filter(None, (name, film.details())))
        self._legend = film.legend()
        self._headlines = [film.headline(index) for index in range(len(film))]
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
        return self._strip() if self._film.is_strip else self.frame(len(self._film) - 1)

    def _strip(self) -> Scene:
        film, theme = self._film, self._film.theme
        pictures = [film.scene(index) for index in range(len(film))]
        width, top = pictures[0].width, 0
        if self._has_words:
            words = (text for line in self._headlines for text in line)
            width = max(width, *(text_width(text, _DETAIL_SIZE) for text in words))
            top = 2 * _DETAIL_LINE + 2
        is_layered = film.style == "layers" and volume(film.box[2:]) > 1
        gap = _LAYERED_STRIP_GAP if is_layered else _STRIP_GAP
        across, down = width + gap, top + pictures[0].height + gap
        rows = -(-len(film) // max(1, _STRIP_WIDTH // across))
        columns = -(-len(film) // rows)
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
        return self._captioned(strip, f"{len(film)} generations")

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
