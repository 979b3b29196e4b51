"""Object codes: apgcodes in 2-D, and their extension to other dimensions (see docs/search.md).

A plane is cut into strips of five rows, joined by `z`. Each column of a strip is one digit of base
32, top cell lowest. `w`, `x` and `y0` to `yz` stand for 2, 3 and 4 to 39 empty columns. Planes are
joined by `-`, 3-D slices by `--`, and so on; an empty plane or slice is `0`.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import brief, quoted
from ..._cells import CellList
from ..._document import Document
from ..._space import Cell, dimension_count

Shape = tuple[Cell, ...]

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_STRIP = 5
_LONGEST_GAP = 39
_CODE = re.compile(r"x([spq])([0-9]{1,20})(?:d([0-9]{1,20}))?_([-0-9a-z]*)")


def read(code: str) -> Document | None:
    """The pattern that a code spells, or None when the text is no object code."""
    match = _CODE.fullmatch(code.strip())
    if not match:
        return None
    letter, number, given_dimensions, body = match.groups()
    dimensions = dimension_count(int(given_dimensions or 2))
    Memory().require(len(body) * _STRIP * (100 + 16 * dimensions), "Reading the code")
    cells = list(_decoded(body, dimensions, code))
    if letter == "s" and int(number) != len(cells):
        raise BadValueError(
            f"The code {quoted(code)} holds {brief(len(cells))} cells, not {brief(int(number))}."
        )
    if letter != "s" and not cells:
        raise BadValueError(f"The code {quoted(code)} holds no cells.")
    rows = np.array(cells, np.int64).reshape(-1, dimensions)
    return Document(CellList.of(rows), name=match[0], format="apgcode")


def encode(phases: Sequence[Collection[Cell]], dimensions: int, *, moves: bool) -> str:
    """The code of an object, given every phase of its least period."""
    if moves or len(phases) > 1:
        prefix = f"x{'q' if moves else 'p'}{len(phases)}"
    else:
        prefix = f"xs{len(phases[0])}"
    bodies: Iterable[str]
    if not phases[0]:
        bodies = ["0"]
    elif dimensions == 2:
        bodies = (_plane(view) for phase in phases for view in _eight_views(phase))
    else:
        bodies = (_slices(_upright(phase)) for phase in phases)
    body = min(bodies, key=lambda text: (len(text), text))
    return f"{prefix}{'' if dimensions == 2 else f'd{dimensions}'}_{body}"


def _decoded(body: str, dimensions: int, code: str) -> Iterator[Cell]:
    x = y = 0
    others = [0] * (dimensions - 2)
    for token in re.findall(r"-+|y[0-9a-z]|.", body):
        if token == "y":
            raise BadValueError(f"The code {quoted(code)} has a 'y' with no length after it.")
        if token[0] == "-":
            if len(token) > len(others):
                raise _too_many_axes(code, dimensions)
            others[: len(token)] = [0] * (len(token) - 1) + [others[len(token) - 1] + 1]
            x = y = 0
        elif token == "z":
            x, y = 0, y + _STRIP
        elif token[0] in "wxy":
            x += {"w": 2, "x": 3}.get(token) or 4 + _DIGITS.index(token[1])
        else:
            for row in range(_STRIP):
                if _DIGITS.index(token) >> row & 1:
                    if dimensions == 1 and y + row:
                        raise _too_many_axes(code, dimensions)
                    yield (x, y + row, *others)[:dimensions]
            x += 1


def _too_many_axes(code: str, dimensions: int) -> BadValueError:
    return BadValueError(f"The code {quoted(code)} has more axes than its {dimensions}.")


def _both_ways(values: Sequence[int]) -> tuple[list[int], list[int]]:
    """Coordinates counted from their low end, and from their high end."""
    low, high = min(values), max(values)
    return [value - low for value in values], [high - value for value in values]


def _eight_views(cells: Collection[Cell]) -> Iterator[Iterable[Cell]]:
    across, down = map(_both_ways, zip(*cells, strict=True))
    for xs in across:
        for ys in down:
            yield zip(xs, ys, strict=True)
            yield zip(ys, xs, strict=True)


def _upright(cells: Collection[Cell]) -> Shape:
    """One orientation, the same for every rotation and reflection, less its flat axes.

    Axes are chosen in turn, x first: the longest, in the direction that makes the sorted list of
    the cells' coordinates so far least. All ties go on, and those that look alike become one, so
    the 2^d d! orientations are never listed.
    """
    axes = [axis for axis in zip(*cells, strict=True) if min(axis) < max(axis)]
    views = {tuple(sorted(zip(*(_both_ways(axis)[0] for axis in axes), strict=True)))}
    for chosen in range(len(axes)):
        ranked: dict[tuple[int, Shape], set[Shape]] = {}
        for view in views:
            columns = list(zip(*view, strict=True))
            for pick in range(chosen, len(axes)):
                rest = columns[chosen:pick] + columns[pick + 1 :]
                for column in _both_ways(columns[pick]):
                    turned = tuple(sorted(zip(*columns[:chosen], column, *rest, strict=True)))
                    rank = -max(column), tuple(cell[: chosen + 1] for cell in turned)
                    ranked.setdefault(rank, set()).add(turned)
        views = ranked[min(ranked)]
    padding = (0,) * (2 - len(axes))
    return tuple(cell + padding for cell in views.pop() or [()])


def _slices(cells: Sequence[Cell]) -> str:
    if not cells:
        return "0"
    if len(cells[0]) == 2:
        return _plane(cells)
    layers: list[list[Cell]] = [[] for _ in range(1 + max(cell[-1] for cell in cells))]
    for cell in cells:
        layers[cell[-1]].append(cell[:-1])
    return ("-" * (len(cells[0]) - 2)).join(map(_slices, layers))


def _plane(cells: Iterable[Cell]) -> str:
    columns: dict[tuple[int, int], int] = {}
    for x, y in cells:
        place = y // _STRIP, x
        columns[place] = columns.get(place, 0) | 1 << y % _STRIP
    text = []
    at_strip = at_x = 0
    for (strip, x), bits in sorted(columns.items()):
        if strip > at_strip:
            text.append("z" * (strip - at_strip))
            at_strip, at_x = strip, 0
        if x > at_x:
            text.append(_gap(x - at_x))
        text.append(_DIGITS[bits])
        at_x = x + 1
    return "".join(text)


def _gap(columns: int) -> str:
    full, rest = divmod(columns, _LONGEST_GAP)
    return "yz" * full + (("", "0", "w", "x")[rest] if rest < 4 else "y" + _DIGITS[rest - 4])
