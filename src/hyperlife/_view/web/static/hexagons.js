// Paints hexagonal cells. Each row lies half a cell left of the one above, which puts a cell's six
// neighbours, all but the north-east and south-west ones, around it.

const ROW_PITCH = 7 / 8;

/** `colours` has a pixel for each value in the frame's body. */
export function paintHexagons(pixels, width, frame, colours, ratio, gap) {
  const { used, room, body } = frame;
  const step = frame.step * ratio;
  const [left, top] = frame.offset.map((pixel) => pixel * ratio);
  const stride = used[0][1] - used[0][0];

  /** One line of pixels through a row of hexagons, `away` rows from their middles. */
  function paintLine(start, row, away) {
    const half = step * Math.min(0.5, 1 - 1.5 * away - gap / step / 2) - gap / 2;
    if (half <= 0 || row < room[1][0] || row >= room[1][1]) return;
    const firstMiddle = left - (row * step) / 2;
    const first = Math.max(room[0][0], Math.floor(-firstMiddle / step));
    const stop = Math.min(room[0][1], Math.ceil((width - firstMiddle) / step) + 1);
    const isUsed = row >= used[1][0] && row < used[1][1];
    const origin = (row - used[1][0]) * stride - used[0][0];
    for (let column = first; column < stop; column++) {
      const isLive = isUsed && column >= used[0][0] && column < used[0][1];
      const colour = colours[isLive ? body[origin + column] : 0];
      const middle = firstMiddle + column * step;
      const end = start + Math.min(width, Math.round(middle + half));
      for (let i = start + Math.max(0, Math.round(middle - half)); i < end; i++) pixels[i] = colour;
    }
  }

  for (let y = 0; y < pixels.length / width; y++) {
    const rows = (y + 0.5 - top) / (step * ROW_PITCH);
    const above = Math.floor(rows);
    paintLine(y * width, above, rows - above);
    paintLine(y * width, above + 1, above + 1 - rows);
  }
}
