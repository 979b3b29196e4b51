"""A scene with a margin, the headline above and the details below."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from .film import Film
from .scene import Element, Legend, Point, Polygon, Scene, Text, Theme, text_width

_MARGIN = 24
_HEADING_SIZE = 18
_DETAIL_SIZE = 12
_DETAIL_LINE = 17
_NARROWEST = 240
_SWATCH = 12


@dataclass(frozen=True)
class Figure:
    """`picture` goes at `at`, on top of `words`."""

    words: Scene
    picture: Scene
    at: Point
    description: str


def figures(film: Film, *, named: bool = True) -> Iterator[Figure]:
    """Every figure has the same size. The plain style has no margin and no words."""
    theme = film.theme
    headline = max(text_width("   ".join(line), _HEADING_SIZE) for line in film.headlines())
    for frame in film.frames():
        picture = frame.scene
        details = f"{film.name[:200]}; {frame.details}" if named and film.name else frame.details
        description = f"{frame.heading}, {frame.population}. {details}"
        if film.style == "plain":
            yield Figure(
                Scene(picture.width, picture.height, picture.paper), picture, (0, 0), description
            )
            continue
        width = max(picture.width, headline, _NARROWEST)
        lines = textwrap.wrap(details, 100 * width // text_width(" " * 100, _DETAIL_SIZE))
        baseline = _MARGIN + _HEADING_SIZE - 4
        top = baseline + 18
        key, key_height = _key(frame.key, width, top + picture.height + 12, theme)
        bottom = top + picture.height + 8 + key_height
        words = Scene(
            width + 2 * _MARGIN, bottom + len(lines) * _DETAIL_LINE + _MARGIN, theme.paper
        )
        words.elements += [
            *key,
            Text((_MARGIN, baseline), frame.heading, _HEADING_SIZE, theme.ink),
            Text((_MARGIN + width, baseline), frame.population, _HEADING_SIZE, theme.hue(0), "end"),
            *(
                Text((_MARGIN, bottom + number * _DETAIL_LINE), line, _DETAIL_SIZE, theme.muted)
                for number, line in enumerate(lines, 1)
            ),
        ]
        yield Figure(words, picture, (_MARGIN + (width - picture.width) // 2, top), description)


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
