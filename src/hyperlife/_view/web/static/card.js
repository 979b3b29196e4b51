// The cell under the pointer: its outline, its neighbours and the card that explains it.

import { $, setText } from "./dom.js";
import { send } from "./link.js";
import { css } from "./palette.js";
import { orbit, shown, showsCubes } from "./stage.js";

// A hexagon's corners, in cell widths from its middle.
const HEXAGON = [
  [0, -7 / 12],
  [0.5, -7 / 24],
  [0.5, 7 / 24],
  [0, 7 / 12],
  [-0.5, 7 / 24],
  [-0.5, -7 / 24],
];
const marks = $("marks");
const context = marks.getContext("2d");

// Where the pointer is in the window; "keys" for the keyboard's, in the middle; or null.
let pointer = null;
let pointedCube;
let hasMarks = false;
let hint = "";

/** What a click would do, where that is not plain. */
export function setHint(text) {
  hint = text;
  if (hint) setText("card-hint", hint);
}

/** A finger's card stays when the finger goes, so something else must close it. */
export const closeCard = () => pointer?.isTap && point(null);

export const isPointingByKeys = () => pointer === "keys";

export function point(where) {
  pointer = where;
  const isPixel = where !== null && where !== "keys";
  pointedCube = showsCubes() && isPixel ? orbit.pick(where.x, where.y) : undefined;
  if (pointedCube) send("point", { x: pointedCube[0], y: pointedCube[1], z: pointedCube[2] });
  else if (where === "keys") send("point");
  else send("point", isPixel && !showsCubes() ? where : { away: true });
  if (where === null) showCell(null);
}

export function showCell(cell) {
  const card = $("card");
  // Even a blank canvas, once cleared, is copied to the screen again in full.
  if (hasMarks) context.clearRect(0, 0, marks.width, marks.height);
  card.hidden = !cell || !pointer || showsCubes() !== Boolean(cell.cube);
  hasMarks = !card.hidden;
  if (card.hidden) return;
  for (const part of ["place", "count", "fate", "reason", "hint"])
    setText(`card-${part}`, cell[part] ?? "");
  setHint(hint);

  context.strokeStyle = context.fillStyle = css(shown.palette.marker(shown.frame));
  context.lineJoin = "round";
  const [x, y, reach] = cell.cube ? outlineCube(cell.cube) : outlineCell(cell);
  // Beside the cell's neighbours, on whichever side has room.
  const beside = (at, length, room) =>
    Math.max(8, at + reach + length + 16 <= room ? at + reach + 6 : at - reach - 6 - length);
  card.style.left = "0";
  card.style.left = `${beside(x, card.offsetWidth, marks.clientWidth)}px`;
  card.style.top = `${beside(y, card.offsetHeight, marks.clientHeight)}px`;
}

/** These two give the middle of what they outline, and how far the card should keep from it. */
function outlineCube(cube) {
  context.lineWidth = 2 * shown.ratio;
  return [...orbit.outline(context, cube), 24];
}

function outlineCell({ middle: [x, y], side, range, neighbours }) {
  if (!side) return [x, y, 12];
  context.save();
  context.scale(shown.ratio, shown.ratio);
  context.lineWidth = 2;
  if (shown.frame.hexagonal) {
    context.beginPath();
    for (const [right, down] of HEXAGON) context.lineTo(x + right * side, y + down * side);
    context.closePath();
    context.stroke();
  } else {
    context.strokeRect(x - side / 2, y - side / 2, side, side);
  }
  const reach = (range + 0.5) * side;
  context.lineWidth = 1;
  if (!neighbours) context.strokeRect(x - reach, y - reach, 2 * reach, 2 * reach);
  for (const [right, down] of neighbours ?? []) {
    context.beginPath();
    context.arc(x + right * side, y + down * side, Math.max(0.7, side / 9), 0, 2 * Math.PI);
    context.fill();
  }
  context.restore();
  return [x, y, Math.min(120, Math.max(12, reach))];
}

document.addEventListener("pointerdown", ({ target }) => target === marks || closeCard());
// Another cube may have come under the pointer.
$("stage").addEventListener("orbited", () => pointer && point(pointer));
