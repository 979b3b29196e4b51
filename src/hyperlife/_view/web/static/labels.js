// What is drawn around the cells: the layers' frames and labels, and the arrows on joined edges.

import { css, mix } from "./palette.js";
import { forEachTile, isRuled } from "./tiles.js";

export function paintLabels(context, frame, palette) {
  const { grid, dimensions, chosen } = frame;
  const font = (weight) => `${weight} ${grid.label}px ${palette.font}`;
  context.font = font(400);
  context.textBaseline = "middle";
  const widest = Math.max(
    ...[grid.z[0], grid.z.at(-1)].map((z) => context.measureText(`z=${z}`).width),
  );
  // Where labels would collide, only those at a regular distance from the middle are kept.
  const isKept = (index, layers, room, pitch) =>
    (index - (layers.length >> 1)) % Math.ceil(room / pitch) === 0;
  const write = (axis, value, isChosen, align, ...place) => {
    context.textAlign = align;
    context.fillStyle = css(isChosen ? palette.ink : palette.muted);
    if (isChosen) context.font = font(700);
    context.fillText(`${axis}=${value.replace("-", "−")}`, ...place);
    if (isChosen) context.font = font(400);
  };
  // The lines between cells look like the gaps between tiles, unless the tiles are framed.
  const isFramed = isRuled(frame);
  context.strokeStyle = css(mix(palette.paper, palette.muted, 0.55));
  forEachTile(grid, (z, w, x, y) => {
    if (isFramed) context.strokeRect(x - 0.5, y - 0.5, grid.width + 1, grid.height + 1);
    if (w === 0 && isKept(z, grid.z, widest + 10, grid.across))
      write("z", grid.z[z], z === chosen[0], "center", x + grid.width / 2, y - 0.8 * grid.label);
    if (dimensions > 3 && z === 0 && isKept(w, grid.w, 2 * grid.label, grid.down))
      write("w", grid.w[w], w === chosen[1], "right", x - 5, y + grid.height / 2, x - 6);
  });
}

/** Edges with the same number of heads are joined, so that their arrows agree. */
export function paintSeams(context, { seams }, palette) {
  context.strokeStyle = css(palette.muted);
  context.lineWidth = 1.5;
  context.lineJoin = context.lineCap = "round";
  for (const { at, along, outward, heads } of seams) {
    context.save();
    context.translate(at[0] + 10 * outward[0], at[1] + 10 * outward[1]);
    context.rotate(Math.atan2(along[1], along[0]));
    context.stroke(new Path2D(`M-18 0H18${"m-6-5l6 5l-6 5m-1-5".repeat(heads)}`));
    context.restore();
  }
}
