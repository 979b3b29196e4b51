// Paints the plane and the grid of layers, straight into the canvas's pixels, and their labels.

import { css, hueIndex, mix } from "./palette.js";

// What a column or row of pixels shows: the paper, a line between cells that is not the paper's
// colour, dead cells, or one of the frame's samples.
const BLANK = 0;
const RULING = 1;
const DEAD = 2;
const FIRST_SAMPLE = 3;
const SMALLEST_RULED_CELL = 6;
const ROW_PITCH = 7 / 8; // of hexagons
// A call of copyWithin or fill costs as much as a loop over some dozens of pixels.
const SHORTEST_COPIED_ROW = 48;

const pixelOf = (colour) => new Uint32Array(Uint8Array.of(...colour, 255).buffer)[0];
const gradients = new Map();
let image = null;

const isRuled = ({ step }) => step >= SMALLEST_RULED_CELL;

export function paintTiles(context, frame, palette, ratio) {
  const { width, height } = context.canvas;
  if (image?.width !== width || image.height !== height)
    image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  pixels.fill(pixelOf(palette.paper));
  if (frame.hexagonal) {
    const gap = isRuled(frame) ? Math.round(ratio) : 0;
    paintHexagons(pixels, width, frame, coloursOf(frame, palette)[0], ratio, gap);
  } else {
    paintSquares(pixels, width, frame, palette, ratio);
  }
  context.putImageData(image, 0, 0);
}

function paintSquares(pixels, width, frame, palette, ratio) {
  const height = pixels.length / width;
  const paper = pixelOf(palette.paper);
  const { grid, used, body } = frame;
  const ruling = pixelOf(palette.ruling(frame));
  const columns = lookUp(frame, 0, grid.width, ratio, ruling === paper ? BLANK : RULING);
  const rows = lookUp(frame, 1, grid.height, ratio, ruling === paper ? BLANK : RULING);
  const stride = used[0][1] - used[0][0];
  const area = stride * (used[1][1] - used[1][0]);
  const hues = huesOf(grid);
  const ramps = coloursOf(frame, palette);
  const faint = pixelOf(mix(palette.paper, palette.states(frame)?.[0] ?? palette.tile, 0.45));
  const fadesEmpty = frame.view === "layers" && !frame.background;
  // The colour of each entry of `columns`, in the row being painted.
  const line = new Uint32Array(FIRST_SAMPLE + stride).fill(ruling).fill(paper, BLANK, RULING);
  const ruledLine = line.slice();
  const sent = frame.mirrored ? Math.ceil(grid.w.length / 2) : grid.w.length;
  forEachTile(grid, (z, w, x, y) => {
    if (w >= sent) return;
    const index = w * grid.z.length + z;
    const colours = ramps[hues[index]];
    const isFaint = fadesEmpty && isEmpty(body, index * area, area);
    const left = Math.round(x * ratio);
    const top = Math.round(y * ratio);
    const across = Math.min(columns.length, width - left);
    const down = Math.min(rows.length, height - top);
    const dead = (line[DEAD] = isFaint ? faint : colours[0]);
    let lineRow = BLANK;
    for (let j = Math.max(0, -top); j < down; j++) {
      if (rows[j] === BLANK) continue;
      const row = isFaint ? DEAD : rows[j];
      const start = (top + j) * width + left;
      if (rows[j] === RULING) {
        stretch(pixels, start, ruledLine, columns, across);
        continue;
      }
      if (row !== lineRow) {
        const first = index * area + (row - FIRST_SAMPLE) * stride;
        if (row === DEAD) for (let i = FIRST_SAMPLE; i < line.length; i++) line[i] = dead;
        else shade(line, colours, body, first, stride);
        lineRow = row;
      } else if (across >= SHORTEST_COPIED_ROW && rows[j - 1] > RULING) {
        pixels.copyWithin(start, start - width, start - width + across);
        continue;
      }
      stretch(pixels, start, line, columns, across);
    }
  });
  const startOf = (w) => Math.round((grid.top + w * grid.down) * ratio) * width;
  for (let w = sent; w < grid.w.length; w++) {
    const source = startOf(grid.w.length - 1 - w);
    pixels.copyWithin(startOf(w), source, source + rows.length * width);
  }
}

// These two stay apart, because a loop that sees one kind of array is compiled to faster code.
function shade(line, colours, tones, first, count) {
  for (let i = 0; i < count; i++) line[FIRST_SAMPLE + i] = colours[tones[first + i]];
}

function stretch(pixels, start, line, columns, count) {
  for (let i = 0; i < count; i++) pixels[start + i] = line[columns[i]];
}

function isEmpty(tones, first, count) {
  for (let i = 0; i < count; i++) if (tones[first + i]) return false;
  return true;
}

function forEachTile(grid, visit) {
  for (let index = 0; index < grid.z.length * grid.w.length; index++) {
    const x = grid.left + (index % grid.columns) * grid.across;
    const y = grid.top + Math.floor(index / grid.columns) * grid.down;
    visit(index % grid.z.length, Math.floor(index / grid.z.length), x, y);
  }
}

/** For each device pixel along one side of a tile, the sample that it shows. */
function lookUp({ step, offset, used, room }, axis, length, ratio, ruling) {
  const sampleAt = (pixel) => Math.floor(((pixel + 0.5) / ratio - offset[axis]) / step);
  const isWithin = (sample, [first, stop]) => sample >= first && sample < stop;
  return Int32Array.from({ length: Math.round(length * ratio) }, (_, pixel) => {
    const sample = sampleAt(pixel);
    const isRuling = isRuled({ step }) && sampleAt(pixel + Math.round(ratio)) !== sample;
    if (!isWithin(sample, room[axis])) return BLANK;
    if (isRuling) return ruling;
    return isWithin(sample, used[axis]) ? FIRST_SAMPLE + sample - used[axis][0] : DEAD;
  });
}

/** Each tile's hue, in reading order. */
function huesOf({ z, w }) {
  const hues = new Uint8Array(z.length * w.length);
  // The table's four quarters mirror each other.
  for (let i = 0, farI = w.length - 1; i <= farI; i++, farI--) {
    for (let j = 0, farJ = z.length - 1; j <= farJ; j++, farJ--) {
      const hue = hueIndex([j, z.length], [i, w.length]);
      hues[i * z.length + j] = hues[i * z.length + farJ] = hue;
      hues[farI * z.length + j] = hues[farI * z.length + farJ] = hue;
    }
  }
  return hues;
}

/** For each hue, the pixel for each value of a frame's body: a state, or a tone. */
function coloursOf(frame, palette) {
  const states = palette.states(frame);
  if (frame.byState) return Array(palette.hues.length).fill(Uint32Array.from(states, pixelOf));
  // A tone tells how many cells differ from the background, which may itself be alive.
  const ramp = (dead, live) => (frame.background ? gradient(live, dead) : gradient(dead, live));
  return palette.hues.map((hue) => (states ? ramp(states[0], states[1]) : ramp(palette.tile, hue)));
}

function gradient(from, to) {
  const key = `${from} ${to}`;
  const pixel = (_, tone) => pixelOf(mix(from, to, tone / 255));
  if (!gradients.has(key)) gradients.set(key, Uint32Array.from({ length: 256 }, pixel));
  return gradients.get(key);
}

/** Each row lies half a cell left of the one above, which puts a cell's six neighbours around it.
 * `colours` has a pixel for each value in the frame's body. */
function paintHexagons(pixels, width, frame, colours, ratio, gap) {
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

/** A tinted box in each tile that the selection spans. One that floats has a colour of its own. */
export function paintSelection(context, frame, palette) {
  const { grid, selection } = frame;
  if (!selection?.corners) return;
  const outline = new Path2D(`M${selection.corners.join("L")}z`);
  const isWithin = (index, [first, stop]) => index >= first && index < stop;
  context.fillStyle = `rgba(${palette.hues.at(selection.floating ? -1 : 0)}, 0.17)`;
  context.strokeStyle = css(palette.marker(frame));
  context.lineWidth = 1.5;
  context.setLineDash(selection.floating ? [5, 4] : []);
  forEachTile(grid, (z, w, x, y) => {
    if (!isWithin(z, selection.z) || !isWithin(w, selection.w)) return;
    context.save();
    context.translate(x, y);
    context.clip(new Path2D(`M0 0h${grid.width}v${grid.height}H0z`));
    context.fill(outline);
    context.stroke(outline);
    context.restore();
  });
}
