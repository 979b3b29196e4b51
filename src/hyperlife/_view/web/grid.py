"""Where each layer's tile goes in a window."""

from dataclasses import dataclass

from ..._drawing.sampling import layers_around

_MARGIN = 12
_SMALLEST_PITCH = 10


@dataclass(frozen=True)
class TileLayout:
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
    label: int = 0  # the size of the labels' text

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


def one_layer(z: int, w: int, width: int, height: int) -> TileLayout:
    return TileLayout(range(z, z + 1), range(w, w + 1), 1, width, height)


def rows_of_layers(extent: range, z: int, w: int, width: int, height: int) -> TileLayout:
    """Labelled tiles, wrapped into the rows that make them largest."""
    label = _label_size(width, height)
    room_x, room_y, heading = max(1, width - 2 * _MARGIN), max(1, height - _MARGIN), 2 * label
    smallest = 4 * label  # room for the label
    layers = layers_around(z, extent, max(1, room_x // smallest * (room_y // (smallest + heading))))

    def pitch_with(rows: int) -> int:
        return min(room_x // -(-len(layers) // rows), room_y // rows - heading)

    # One row reads best, so it wins unless wrapping makes the tiles much larger.
    rows = max(range(1, len(layers) + 1), key=pitch_with)
    if 4 * pitch_with(1) >= 3 * pitch_with(rows):
        rows = 1
    columns, pitch = -(-len(layers) // rows), max(_SMALLEST_PITCH, pitch_with(rows))
    side, down = _side(pitch), pitch + heading
    left = (width - (columns - 1) * pitch - side) // 2
    top = (height - rows * down + pitch - side) // 2 + heading
    return TileLayout(layers, range(w, w + 1), columns, side, side, left, top, pitch, down, label)


def table_of_layers(
    extent: tuple[range, ...], z: int, w: int, width: int, height: int
) -> TileLayout:
    """z across and w down, with labels along the top and the left."""
    label = _label_size(width, height)
    beside, heading = 4 * label + 4, 2 * label
    room_x, room_y = max(1, width - beside - _MARGIN), max(1, height - heading - _MARGIN // 2)
    across = layers_around(z, extent[0], max(1, room_x // _SMALLEST_PITCH))
    down = layers_around(w, extent[1], max(1, room_y // _SMALLEST_PITCH))
    pitch = max(_SMALLEST_PITCH, min(room_x // len(across), room_y // len(down)))
    left = max(beside, (width - len(across) * pitch) // 2)
    top = heading + (room_y - len(down) * pitch) // 2
    side = _side(pitch)
    return TileLayout(across, down, len(across), side, side, left, top, pitch, pitch, label)


def _label_size(width: int, height: int) -> int:
    """From 12 pixels on a phone, to 22 on a projector."""
    return max(12, min(width // 62, height // 36))


def _side(pitch: int) -> int:
    return pitch - max(1, min(18, pitch // 14))
