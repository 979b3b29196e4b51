"""How a board's edges are joined, and Golly's way to write that after a rule: `:K40*+1,20`."""

import re
from typing import NamedTuple

from .._base.errors import BadValueError
from .._base.text import quoted

Size = tuple[int | None, ...]  # None is an endless axis

LONGEST_GOLLY_SIDE = 2_000_000_000
_LETTERS = {"dead": "P", "wrap": "T", "klein": "K", "cross": "C", "sphere": "S"}
EDGES = ("infinite", *_LETTERS)
_SIDE = r"([0-9]{1,30})(\*?)([-+][0-9]{1,30})?"


class Seam(NamedTuple):
    """What happens to x on passing the top or bottom, and to y on passing the left or right."""

    twist: int = 1  # on a Klein bottle, the axis that is reversed
    shift: tuple[int, int] = (0, 0)


PLAIN_SEAM = Seam()


class Surface(NamedTuple):
    edges: str = "infinite"
    size: Size | None = None
    seam: Seam = PLAIN_SEAM

    def __str__(self) -> str:
        """Golly's suffix, with its colon, for two dimensions. The infinite plane has none."""
        if self.size is None:
            return ""
        sides = [
            f"{length or 0}{'*' * (self.edges == 'klein' and axis == self.seam.twist)}"
            + (f"{shift:+}" if shift else "")
            for axis, (length, shift) in enumerate(zip(self.size, self.seam.shift, strict=False))
        ]
        return f":{_LETTERS[self.edges]}{','.join(sides[: 1 if self.edges == 'sphere' else 2])}"


def parse_surface(suffix: str) -> Surface:
    """What follows a rule's colon."""

    def refusal(fault: str) -> BadValueError:
        return BadValueError(f"The board {quoted(':' + suffix)} is not supported: {fault}.")

    match = re.fullmatch(rf"([PTKCS]){_SIDE}(?:,{_SIDE})?", "".join(suffix.upper().split()))
    if not match:
        raise refusal("write it like :P40,20, :T40+1,20, :K40*,20, :C40,20 or :S40")
    edges = next(name for name, letter in _LETTERS.items() if letter == match[1])
    size = (int(match[2]), int(match[5] or match[2]))
    twists = [axis for axis in (0, 1) if match[3 + 3 * axis]]
    shifted = [axis for axis in (0, 1) if match[4 + 3 * axis]]
    twist = twists[0] if twists else PLAIN_SEAM.twist
    if len(twists) > (edges == "klein"):
        raise refusal("only one side of a Klein bottle has a '*'")
    if shifted and not (len(shifted) == 1 if edges == "wrap" else shifted == twists):
        raise refusal("only one side of a torus, or a Klein bottle's twisted side, has a shift")
    if edges == "sphere" and match[5]:
        raise refusal("a sphere has one number")
    if not all(size) and (shifted or edges not in ("dead", "wrap")):
        raise refusal("only :P and :T with no shift can have an endless side")
    if not any(size):
        return Surface()
    shift = [0, 0]
    for axis in shifted:
        by = int(match[4 + 3 * axis])
        shift[axis] = abs(by) % size[axis] * (-1 if by < 0 else 1)
        if edges == "klein":  # all other shifts give one of these two bottles
            shift[axis] = int(shift[axis] != 0 and size[axis] % 2 == 0)
    return Surface(edges, (size[0] or None, size[1] or None), Seam(twist, (shift[0], shift[1])))
