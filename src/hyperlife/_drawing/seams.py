"""Which edges of a board are joined, and which way round."""

from typing import NamedTuple

from .._space import Cell, Space

_SHORTEST_SIDE = 4  # on less, a step forward cannot be told from a step back


class Arrow(NamedTuple):
    """Beside a cell on an edge. The two with as many heads fall on each other when joined."""

    cell: Cell
    outward: Cell
    along: Cell
    heads: int


def joined_edges(space: Space, middle: Cell) -> list[Arrow]:
    """The arrows of the xy plane. Along an endless axis they stand at `middle`."""
    sides = space.sides[:2]
    is_too_small = len(sides) < 2 or any(side and side < _SHORTEST_SIDE for side in sides)
    if space.edges in ("infinite", "dead") or is_too_small:
        return []
    x, y = (side // 2 if side else at for side, at in zip(sides, middle, strict=True))

    def seen(cell: Cell, *steps: Cell) -> Cell:
        place = [sum(parts) for parts in zip(cell, *steps, strict=True)]
        return tuple(space.fold([*place, *[0] * (space.dimensions - 2)])[0][:2])

    def step(start: Cell, end: Cell) -> Cell:
        """Between neighbours, which may lie at opposite ends of the board."""
        gaps = [b - a for a, b in zip(start, end, strict=True)]
        return tuple(gap if abs(gap) <= 1 else -gap // abs(gap) for gap in gaps)

    width, height = sides
    edges = [((x, 0), (0, -1), (1, 0))] * bool(height) + [((0, y), (-1, 0), (0, 1))] * bool(width)
    edges += [((x, height - 1), (0, 1), (1, 0))] if height else []
    arrows: list[Arrow] = []
    for cell, outward, along in edges:
        if all(arrow.outward != outward for arrow in arrows):
            twin, heads = seen(cell, outward), len(arrows) // 2 + 1
            twin_outward = step(seen(cell, outward, outward), twin)
            twin_along = step(twin, seen(cell, outward, along))
            arrows += (
                Arrow(cell, outward, along, heads),
                Arrow(twin, twin_outward, twin_along, heads),
            )
    return arrows
