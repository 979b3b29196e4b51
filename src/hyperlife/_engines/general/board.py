"""A Life-like board of a moderate size, in one array. It needs far less set-up than blocks."""

from time import perf_counter

import numpy as np

from ..._cells import Cells, from_states
from ..base import SECONDS_A_CALL, Settings
from ..padded import PaddedBoards, padded_cells, steps_in_place

_MOST_CELLS = 2**22
_BYTES_A_CELL = 15  # six arrays, and the indices into a table
# A board that has more cells than this, and than this for each live one, is mostly empty room.
_ALWAYS_WHOLE, _CELLS_A_LIVE_ONE = 2**16, 2**8


def is_one_array(settings: Settings, population: int) -> bool:
    space = settings.space
    if not (space.board and steps_in_place(settings.phases[0], space.dimensions)):
        return False
    cells = padded_cells(space, 1)
    most = min(_MOST_CELLS, max(_ALWAYS_WHOLE, _CELLS_A_LIVE_ONE * population))
    limit = settings.memory.given  # asking the system would take longer than a small job
    return cells <= most and (limit is None or _BYTES_A_CELL * cells <= limit)


class BoardEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        assert settings.space.board
        settings.memory.require(_BYTES_A_CELL * padded_cells(settings.space, 1), "The board")
        self._board = PaddedBoards(settings.phases[0], settings.space)
        self._states = cells.state_window(settings.space.board).reshape(
            1, *map(len, settings.space.board[::-1])
        )
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        board, done, deadline = self._board, 0, perf_counter() + SECONDS_A_CALL
        board.write(self._states)
        while done < generations and perf_counter() < deadline:
            board.step()
            done += 1
        board.read(after := np.empty_like(self._states))
        # No call comes between these, so neither can an interruption.
        self._states, self.elapsed = after, self.elapsed + done

    def population(self) -> int:
        return int(np.count_nonzero(self._states))

    def cells(self) -> Cells:
        return from_states(self._states[0].view(np.bool_))
