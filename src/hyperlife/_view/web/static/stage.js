// The canvas: paints frames, and turns the pointer's gestures into requests.

import { Orbit } from "./cubes.js";
import { $, press, setText } from "./dom.js";
import { send } from "./link.js";
import { css, readPalette } from "./palette.js";
import { paintTiles } from "./tiles.js";

const LARGEST_SIDE = 4096;
const stage = $("stage");
const marks = $("marks");
const cellsContext = $("cells").getContext("2d", { alpha: false });
const marksContext = marks.getContext("2d");
const orbit = new Orbit();

let palette = null;
let frame = null;
let tool = "draw";
let ratio = 1;
let isRepaintDue = false;
let drag = null;
// Where the pointer is in the window; "keys" for the keyboard's, in the middle; or null.
let pointer = null;
let pointedCube;
let hasMarks = false;

const showsCubes = () => frame?.view === "cubes";
const dragMoves = () => tool === "move" || showsCubes() || Boolean(frame?.shading);

export function showFrame(next) {
  frame = next;
  marks.classList.toggle("moves", dragMoves());
  paint();
  showCell(frame.cell);
}

export function useTheme() {
  palette = readPalette();
  repaint();
}

export function chooseTool(name) {
  tool = name;
  press($("tools").children, (button) => button.tool === tool);
  marks.classList.toggle("moves", dragMoves());
}

export function zoom(octaves, at = {}) {
  if (!showsCubes()) return send("zoom", { octaves, ...at });
  orbit.magnify(octaves);
  repaint();
}

export function fit() {
  orbit.reset();
  send("fit");
}

/** An arrow key: one cell along if cells are large, and otherwise a short way. */
export function nudge(right, down, isFar) {
  if (showsCubes()) {
    orbit.turn(right * 16, down * 16);
    return repaint();
  }
  const pixels = (frame.step >= 4 ? frame.step : 16) * (isFar ? 8 : 1);
  send("pan", { x: right * pixels, y: down * pixels });
  marks.focus({ preventScroll: true });
  point("keys");
}

export function startStage() {
  new ResizeObserver(resize).observe(stage);
}

function resize() {
  const width = Math.min(stage.clientWidth, LARGEST_SIDE);
  const height = Math.min(stage.clientHeight, LARGEST_SIDE);
  ratio = devicePixelRatio;
  for (const canvas of [marks, $("cells")]) {
    canvas.width = Math.max(1, Math.round(width * ratio));
    canvas.height = Math.max(1, Math.round(height * ratio));
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
  }
  send("resize", { width, height });
  paint();
}

function paint() {
  if (!frame) {
    cellsContext.fillStyle = css(palette.paper);
    cellsContext.fillRect(0, 0, marks.width, marks.height);
  } else if (showsCubes()) {
    orbit.paint(cellsContext, frame, palette, ratio);
    if (pointer || pointedCube) point(pointer);
  } else {
    paintTiles(cellsContext, frame, palette, ratio);
  }
}

function repaint() {
  if (isRepaintDue) return;
  isRepaintDue = true;
  requestAnimationFrame(() => {
    isRepaintDue = false;
    paint();
  });
}

function point(where) {
  pointer = where;
  const isMouse = where !== null && where !== "keys";
  pointedCube = showsCubes() && isMouse ? orbit.pick(where.x, where.y) : undefined;
  if (pointedCube) send("point", { x: pointedCube[0], y: pointedCube[1], z: pointedCube[2] });
  else if (where === null || showsCubes()) send("point", { away: true });
  else send("point", isMouse ? where : {});
}

export function showCell(cell) {
  const card = $("card");
  // Even a blank canvas, once cleared, is copied to the screen again in full.
  if (hasMarks) marksContext.clearRect(0, 0, marks.width, marks.height);
  card.hidden = !cell || !pointer || drag !== null || (showsCubes() && !pointedCube);
  hasMarks = !card.hidden;
  if (card.hidden) return;
  for (const part of ["place", "count", "fate", "reason"]) setText(`card-${part}`, cell[part]);

  marksContext.strokeStyle = css(palette.ink);
  marksContext.lineWidth = 2 * ratio;
  marksContext.lineJoin = "round";
  let { x, y } = pointer;
  let reach = 12;
  if (cell.square) {
    const [left, top, side] = cell.square;
    const box = (...numbers) => marksContext.strokeRect(...numbers.map((number) => number * ratio));
    box(left, top, side, side);
    marksContext.lineWidth = ratio;
    box(left - side, top - side, 3 * side, 3 * side);
    [x, y, reach] = [left + side / 2, top + side / 2, Math.max(reach, 1.5 * side)];
  } else if (pointedCube) {
    orbit.outline(marksContext, pointedCube);
  }
  // Beside the cell's neighbours, on whichever side has room.
  const beside = (at, length, room) =>
    Math.max(8, at + reach + length + 16 <= room ? at + reach + 6 : at - reach - 6 - length);
  card.style.left = `${beside(x, card.offsetWidth, stage.clientWidth)}px`;
  card.style.top = `${beside(y, card.offsetHeight, stage.clientHeight)}px`;
}

const pixelOf = (event) => ({ x: Math.floor(event.offsetX), y: Math.floor(event.offsetY) });

marks.addEventListener("pointerdown", (event) => {
  if (!frame || !event.isPrimary) return;
  marks.setPointerCapture(event.pointerId);
  drag = { ...pixelOf(event), draws: event.button === 0 && !event.shiftKey && !dragMoves() };
  if (drag.draws) send("draw", pixelOf(event));
  showCell(null);
});

marks.addEventListener("pointermove", (event) => {
  const now = pixelOf(event);
  if (!event.isPrimary) return;
  if (!drag) return point(now);
  if (drag.draws) {
    send("draw", { ...now, fromX: drag.x, fromY: drag.y });
  } else if (showsCubes()) {
    orbit.turn(now.x - drag.x, now.y - drag.y);
    repaint();
  } else {
    send("pan", { x: drag.x - now.x, y: drag.y - now.y });
  }
  Object.assign(drag, now);
});

marks.addEventListener("lostpointercapture", () => {
  const last = drag;
  drag = null;
  if (last) point({ x: last.x, y: last.y });
});
marks.addEventListener("pointerleave", () => point(null));
marks.addEventListener("contextmenu", (event) => event.preventDefault());
marks.addEventListener("dblclick", (event) => {
  if (frame?.view === "layers" && dragMoves()) send("open-layer", pixelOf(event));
});
marks.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
    zoom(-pixels / (event.ctrlKey ? 60 : 240), pixelOf(event));
  },
  { passive: false },
);

marks.addEventListener("focus", () => marks.matches(":focus-visible") && point("keys"));
marks.addEventListener("blur", () => pointer === "keys" && point(null));
marks.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || showsCubes()) return;
  send("draw");
  point("keys");
});
