"""What a user may choose about a drawing. The command reads this at start-up, so it stays light."""

import math
import os
import re
from dataclasses import dataclass

from .._base.arguments import one_of, whole_number
from .._base.errors import BadValueError
from .._base.files import AnyPath
from .._base.text import quoted
from .._space import axis_name

STYLES = ("layers", "cubes", "plain")
THEMES = ("light", "dark")
STILLS = ("png", "svg", "pdf")
ANIMATIONS = ("gif", "webp", "mp4")
USUAL_ELEVATION = 27.0


def image_kind(path: AnyPath) -> str:
    """The suffix, in lower case and with no dot."""
    return os.fspath(path).lower().rpartition(".")[2]


@dataclass(frozen=True)
class Look:
    """None leaves the choice to the drawing."""

    style: str | None = None
    theme: str | None = None
    scale: int | None = None
    slice: str | None = None
    follow: bool = False
    # In degrees: the cubes' turn from the usual view, and the eye's height above the floor.
    angle: tuple[float, float] | None = None
    bare: bool = False

    def __post_init__(self) -> None:
        if self.angle is not None:
            if self.style not in (None, "cubes"):
                raise BadValueError("An angle is for the cubes style.")
            object.__setattr__(self, "style", "cubes")
        if self.style is not None:
            one_of(self.style, "The style", STYLES)
        if self.theme is not None:
            one_of(self.theme, "The theme", THEMES)
        if self.style == "plain" and self.theme is not None:
            raise BadValueError("The plain style is black on white, and takes no theme.")
        if self.scale is not None:
            object.__setattr__(self, "scale", whole_number(self.scale, "The scale", least=1))


def parse_angle(given: object) -> tuple[float, float] | None:
    """Read a turn, or a turn and an elevation: `40`, `(40, 15)` or `"40,15"`."""
    if given is None:
        return None
    parts = given if isinstance(given, tuple | list) else str(given).split(",")
    try:
        turn, elevation = map(float, (*parts, USUAL_ELEVATION) if len(parts) == 1 else parts)
        if math.isfinite(turn) and 0 <= elevation <= 90:
            return turn, elevation
    except (TypeError, ValueError):
        pass
    raise BadValueError(
        f"{quoted(str(given))} is not an angle. Give a turn in degrees, like 40, "
        "or a turn and an elevation from 0 to 90, like 40,15."
    )


def parse_slice(text: str | None, dimensions: int) -> dict[int, range]:
    """Read `z=-2..2,w=0`: the range to show along each axis that it names."""
    if text is None:
        return {}
    axes = {axis_name(axis): axis for axis in range(dimensions)}
    chosen: dict[int, range] = {}
    number = r"[-+]?[0-9]{1,1100}"
    for item in "".join(str(text).lower().split()).split(","):
        match = re.fullmatch(rf"([a-z][0-9]*)=({number})(?:\.\.({number}))?", item)
        if not match or int(match[2]) > int(match[3] or match[2]):
            raise BadValueError(f"{quoted(str(text))} is not a slice. Write it like z=-2..2,w=0.")
        if match[1] not in axes:
            raise BadValueError(
                f"There is no axis {quoted(match[1])} in {dimensions} dimensions. "
                "The axes are x, y, z, w, x5, x6 and so on."
            )
        if axes[match[1]] in chosen:
            raise BadValueError(f"The slice {quoted(text)} gives {match[1]} twice.")
        chosen[axes[match[1]]] = range(int(match[2]), int(match[3] or match[2]) + 1)
    return chosen
