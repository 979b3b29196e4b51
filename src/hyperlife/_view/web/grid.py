"""Where each layer's tile goes in a window."""

from dataclasses import dataclass

from ..._drawing.sampling import layers_around
from ..._space import lengths

_MARGIN = 16
_LABEL_HEIGHT = 22
_LABEL_WIDTH = 48
# Room at the top and bottom for the controls that float over the window.
_CONTROLS_HEIGHT = 52
_CONTROLS_WIDTH = 300
_SMALLEST_PITCH = 12
_SMALLEST_LABELLED_PITCH = 52


@dataclass(frozen=True)
class Grid:
    """Tiles in reading order, z fastest, each `width` by `height` pixels."""

    z: range
    w: range
    columns: int
    width: int
    height: int
    left: int = 0
    top: int = 0
    across: int = 0  # from one tile to the next
    down: int = 0

    def corner(self, z: int, w: int) -> tuple[int, int]:
        row, column = divmod((w - self.w.start) * len(self.z) + z - self.z.start, self.columns)
        return self.left + column * self.across, self.top + row * self.down

    def find(self, x: int, y: int) -> tuple[int, int, int, int] | None:
        """The pixel within its tile, and the tile's z and w."""
        column, inner_x = divmod(x - self.left, self.across or self.width)
        row, inner_y = divmod(y - self.top, self.down or self.height)
        w, z = divmod(row * self.columns + column, len(self.z))
        is_on_tile = inner_x < self.width and inner_y < self.height
        if is_on_tile and 0 <= column < self.columns and 0 <= w < len(self.w):
            return inner_x, inner_y, self.z[z], self.w[w]
        return None


def one_layer(z: int, w: int, width: int, height: int) -> Grid:
    return Grid(range(z, z + 1), range(w, w + 1), 1, width, height)


def rows_of_layers(extent: range, z: int, w: int, width: int, height: int) -> Grid:
    """Labelled tiles, wrapped into the rows that make them largest."""
    room_x, room_y = _room(width, height)
    most = (room_x // _SMALLEST_LABELLED_PITCH) * (
        room_y // (_SMALLEST_LABELLED_PITCH + _LABEL_HEIGHT)
    )
    layers = layers_around(z, extent, max(1, most))

    def pitch_with(columns: int) -> int:
        return min(room_x // columns, room_y // -(-len(layers) // columns) - _LABEL_HEIGHT)

    # One row reads best, so it wins unless wrapping makes the tiles much larger.
    columns = max(range(len(layers), 0, -1), key=pitch_with)
    if 3 * pitch_with(len(layers)) >= 2 * pitch_with(columns) or pitch_with(len(layers)) >= 150:
        columns = len(layers)
    pitch = max(_SMALLEST_PITCH, pitch_with(columns))
    side, down = _side(pitch), pitch + _LABEL_HEIGHT
    left = (width - (columns - 1) * pitch - side) // 2
    top = (height - -(-len(layers) // columns) * down + pitch - side) // 2 + _LABEL_HEIGHT
    return Grid(layers, range(w, w + 1), columns, side, side, left, top, pitch, down)


def table_of_layers(extent: tuple[range, ...], z: int, w: int, width: int, height: int) -> Grid:
    """z across and w down, with labels along the top and the left."""
    room_x, room_y = _room(width - _LABEL_WIDTH + _MARGIN, height - _LABEL_HEIGHT)
    # In a wide window the table can pass between the controls, which keep to the corners.
    between = (width - 2 * _CONTROLS_WIDTH) * lengths(extent)[1] // lengths(extent)[0]
    room_y = max(room_y, min(between, height - _LABEL_HEIGHT - 2 * _MARGIN))
    across = layers_around(z, extent[0], max(1, room_x // _SMALLEST_PITCH))
    down = layers_around(w, extent[1], max(1, room_y // _SMALLEST_PITCH))
    pitch = max(_SMALLEST_PITCH, min(room_x // len(across), room_y // len(down)))
    left = max(_LABEL_WIDTH, (width - len(across) * pitch) // 2)
    top = (height + _LABEL_HEIGHT - len(down) * pitch) // 2
    return Grid(across, down, len(across), _side(pitch), _side(pitch), left, top, pitch, pitch)


def _room(width: int, height: int) -> tuple[int, int]:
    return max(1, width - 2 * _MARGIN), max(1, height - 2 * _CONTROLS_HEIGHT)


def _side(pitch: int) -> int:
    return pitch - max(1, min(14, pitch // 14))
