"""Arrows that show how a board's edges are joined, as topologists draw them."""

import math

from ..._drawing.seams import Arrow, joined_edges
from .messages import Header
from .stage import Stage

_FARTHEST = 10**5  # pixels


def seam_arrows(stage: Stage) -> list[Header]:
    camera, window = stage.camera, (stage.width, stage.height)
    if stage.space.edges in ("infinite", "dead"):
        return []

    def heading(right: int, down: int) -> tuple[float, float]:
        (x, y), (to_x, to_y) = (camera.middle_of(at, *window) for at in ((0, 0), (right, down)))
        across, along = (to_x - x) / camera.scale, (to_y - y) / camera.scale
        return across / math.hypot(across, along), along / math.hypot(across, along)

    def placed(arrow: Arrow) -> Header | None:
        outside = tuple(a + b for a, b in zip(arrow.cell, arrow.outward, strict=True))
        ends = camera.middle_of(arrow.cell, *window), camera.middle_of(outside, *window)
        at = [(inner + outer) / 2 for inner, outer in zip(*ends, strict=True)]
        if max(map(abs, at)) > _FARTHEST:
            return None
        headings = {"along": heading(*arrow.along), "outward": heading(*arrow.outward)}
        return {"at": list(map(float, at)), "heads": arrow.heads, **headings}

    middle = camera.cell_at(stage.width // 2, stage.height // 2, *window)
    return [found for arrow in joined_edges(stage.space, middle) if (found := placed(arrow))]
