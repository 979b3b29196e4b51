"""The kernel's memory. Most of its pages are never touched."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.memory import Memory
from ..._compiler.buffers import aligned_zeros
from ..._engines.tiles import layout as tile_layout
from ..proofs.automaton import Automaton
from . import layout
from .tables import Packing, fates_of, glider_headings

_ROOM_IN_ANY_DIMENSION = 2**22


class Budget(NamedTuple):
    limit: int
    max_population: int
    most_sown: int  # cells
    reports_growth: bool = False
    # Keep every glider, and find the generation at which each soup settled.
    is_exact: bool = False


def allocate(automaton: Automaton, budget: Budget, packing: Packing) -> dict[str, NDArray[Any]]:
    """The arrays that `search` takes between its masks and its sites, by its names for them."""
    dimensions, fates = automaton.dimensions, fates_of(automaton)
    most = max(budget.max_population, budget.most_sown, 1024)
    room = min(most * 3**dimensions, max(_ROOM_IN_ANY_DIMENSION, 9 * most))
    # A place has an entry for each state that it goes through.
    trail_room = 3 * most * min(automaton.transition.states - 1, 4)
    tile_room = 1 << (most * fates.own_bits).bit_length() if dimensions == 2 else 0
    pool_room = 1 << (2 * trail_room * (layout.PAIRS + 2)).bit_length()
    listed = max(room, trail_room)
    words = {
        "settings": layout.SETTINGS,
        "state": layout.STATE_FIELDS,
        "fates": len(fates.table),
        "sums": 2 * listed + 2,
        "spare": 2 * listed + 2,
        "tiles": tile_room * tile_layout.TILE,
        "tile_slots": tile_room * tile_layout.SLOTS_A_TILE,
        "queue": tile_room * tile_layout.PLACES_A_TILE,
        "tile_state": tile_layout.STATE_FIELDS,
        "headings": 2**9,
        "film": tile_room * layout.FILM // fates.own_bits,
        "trail": 2 * trail_room + 2,
        "links": layout.LINKS * trail_room,
        "piece": 2 * trail_room + 2,
        "boxes": layout.box_words(dimensions) * trail_room,
        "pool": pool_room,
        "slots": pool_room // 4,
        "counted": pool_room // layout.PAIRS,
        "pieces": layout.PIECE * trail_room,
        "cells": listed + 1,
        "soup": listed + 1,
        "history": 2 * layout.HISTORY,
    }
    narrow = dict.fromkeys(("tiles", "tile_slots", "queue", "film", "slots"), "u4")
    narrow |= {"fates": "u1", "headings": "u1"}
    kinds = {name: np.dtype(narrow.get(name, "i8")) for name in words}
    Memory().require(sum(words[name] * kinds[name].itemsize for name in words), "The census")
    arrays = {name: aligned_zeros(words[name], kinds[name]) for name in words}

    for field, value in (
        (layout.DIMENSIONS, dimensions),
        (layout.BITS, packing.bits),
        (layout.ONES, packing.ones),
        (layout.STATE_BITS, packing.state_bits),
        (layout.LIMIT, budget.limit),
        (layout.MAX_POPULATION, budget.max_population),
        (layout.ROOM, room),
        (layout.TRAIL_ROOM, trail_room),
        (layout.TILE_ROOM, tile_room),
        (layout.POOL_ROOM, pool_room),
        (layout.INDEX_MASK, words["slots"] - 1),
        (layout.REPORTS_GROWTH, budget.reports_growth),
        (layout.IS_EXACT, budget.is_exact),
        (layout.OWN_BITS, fates.own_bits),
        (layout.FATE_MASK, len(fates.table) - 1),
        *enumerate(fates.shifts, layout.SHIFTS),
    ):
        arrays["settings"][field] = value
    arrays["fates"][:] = fates.table
    for picture, heading in () if budget.is_exact else glider_headings(automaton.transition):
        arrays["headings"][picture] = heading
    return arrays
