"""`--slice`, for what is printed or saved. Pictures frame themselves."""

from dataclasses import replace

from .._cells import from_listed
from .._cells.editing import crop
from .._document import Document
from .._drawing.look import parse_slice
from .._formats.holding import rule_of
from .._rules import bare, check_rule
from .._space import Space


class Slice:
    def __init__(self, text: str, dimensions: int) -> None:
        chosen = parse_slice(text, dimensions)
        self._window = tuple(map(chosen.get, range(dimensions)))

    @property
    def dimension_choices(self) -> list[int]:
        """All the axes; then fewer, without the last ones where it fixes each to one value."""
        count = most = len(self._window)
        while count > 2 and (last := self._window[count - 1]) and last.stop == last.start + 1:
            count -= 1
        return sorted({most, min(most, max(count, 3)), count}, reverse=True)

    def of(self, document: Document, dimensions: int | None = None) -> Document:
        """The part inside it, in the same place. Fewer `dimensions` drop fixed axes."""
        cells = document.cells
        if cells.bounds is not None:
            pairs = zip(self._window, cells.bounds, strict=True)
            cells = crop(cells, tuple(chosen or used for chosen, used in pairs))
        part = replace(document, cells=cells, window=self._window)
        if dimensions is None or dimensions == cells.dimensions:
            return part
        return _flattened(part, dimensions)


def _flattened(document: Document, dimensions: int) -> Document:
    cells, rule = document.cells, bare(rule_of(document), dimensions)
    size = document.size and document.size[:dimensions]
    if size is not None and not any(size):
        size = None
    edges = document.edges if size else "infinite"
    check_rule(rule, Space(dimensions, edges or "dead", size, document.seam))
    states = cells.listed_states() if cells.population else cells.coordinates()[:, 0]
    return replace(
        document,
        cells=from_listed(cells.coordinates()[:, :dimensions], states),
        rule=rule,
        edges=edges,
        size=size,
        window=document.window and document.window[:dimensions],
    )
