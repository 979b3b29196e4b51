"""The words under a picture."""

from .._base.text import brief, printable
from .._document import Document
from .._space import Box, Space, axis_name, spell_size

_MOST_AXES_SAID = 6


def settings_in_words(document: Document, space: Space) -> list[str]:
    dimensions = f"{space.dimensions}-D"
    rule = f"{printable(str(document.rule))} in {dimensions}" if document.rule else dimensions
    return [rule, *surface_in_words(space)]


def surface_in_words(space: Space) -> list[str]:
    """Nothing for infinite space. Golly's suffix says where a twist or a shift is."""
    if space.size is None:
        return []
    if space.is_plain:
        return [f"{space.edges} edges"]
    return [f"on {space.name} {space.surface if space.is_twisted else spell_size(space.size)}"]


def frame_in_words(box: Box, whole: Box, *, is_labelled: bool) -> str:
    """The ranges that no label gives, and those that leave cells out."""
    parts, is_any_unsaid = [], False
    for axis, (shown, used) in enumerate(zip(box, whole, strict=True)):
        words = f"{axis_name(axis)}={range_in_words(shown)}"
        if axis >= _MOST_AXES_SAID and shown == range(1):
            is_any_unsaid = True
        elif used.start < shown.start or used.stop > shown.stop:
            parts.append(f"{words} of {range_in_words(used)}")
        elif not is_labelled or axis < 2 or (axis > 2 and len(shown) == 1):
            parts.append(words)
    return ", ".join(parts + ["other axes at 0"] * is_any_unsaid)


def population_in_words(document: Document) -> str:
    count = document.cells.population
    return f"{brief(count)} {'dead ' * document.background}cell{'s' * (count != 1)}"


def range_in_words(cells: range) -> str:
    last = cells.stop - 1
    return brief(last) if last == cells.start else f"{brief(cells.start)}..{brief(last)}"
