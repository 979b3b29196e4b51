"""What a user may choose about a drawing. The command reads this at start-up, so it stays light."""

import re
from dataclasses import dataclass

from .._base.errors import BadValueError
from .._base.text import quoted, whole_number
from .._space import axis_name

STYLES = ("layers", "cubes", "plain")
THEMES = ("light", "dark")


@dataclass(frozen=True)
class Look:
    """None leaves the choice to the drawing."""

    style: str | None = None
    theme: str | None = None
    scale: int | None = None
    slice: str | None = None

    def __post_init__(self) -> None:
        if self.style not in (None, *STYLES):
            raise BadValueError(
                f"The styles are layers, cubes and plain, not {quoted(str(self.style))}."
            )
        if self.theme not in (None, *THEMES):
            raise BadValueError(f"The themes are light and dark, not {quoted(str(self.theme))}.")
        if self.style == "plain" and self.theme is not None:
            raise BadValueError("The plain style is black on white, and takes no theme.")
        if self.scale is not None:
            object.__setattr__(self, "scale", whole_number(self.scale, "The scale", least=1))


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
