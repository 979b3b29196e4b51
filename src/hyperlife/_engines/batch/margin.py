"""A board inside a margin, which shows what lies past its edges."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..._space import Space
from .runner import Numbers


class Margin(NamedTuple):
    """Places are flat indices into an array of `shape`."""

    shape: tuple[int, ...]
    inside: tuple[slice, ...]
    copies: Numbers  # the places that show a cell of the board
    originals: Numbers  # and that cell's own place
    walls: Numbers  # the places that show nothing


def padded_shape(space: Space, reach: int) -> tuple[int, ...]:
    return tuple((side or 0) + 2 * reach for side in space.sides[::-1])


@lru_cache(4)
def margin_of(space: Space, reach: int) -> Margin:
    shape = padded_shape(space, reach)
    inside = (slice(reach, -reach),) * len(shape)
    is_margin = np.ones(shape, np.bool_)
    is_margin[inside] = False
    places = np.flatnonzero(is_margin)
    seen, exists = space.fold([at - reach for at in np.unravel_index(places, shape)[::-1]])
    exists = np.broadcast_to(exists, places.shape)
    originals = np.ravel_multi_index([at[exists] + reach for at in seen[::-1]], shape)
    return Margin(shape, inside, places[exists], np.asarray(originals), places[~exists])


def padded_cells(space: Space, reach: int) -> int:
    return math.prod(padded_shape(space, reach))
