// Turns what a mouse, fingers or keys do on the canvas into requests.

import { isPointingByKeys, point, setHint } from "./card.js";
import { $, press } from "./dom.js";
import { send } from "./link.js";
import { pan, shown, showsCubes, turn, zoom } from "./stage.js";
import { stateToDraw } from "./states.js";

// A press that moves fewer pixels than this is a click or a tap.
const SLOP = { mouse: 4, touch: 9 };
// The second half of a double click must not draw on the layer that the first has opened.
const MILLISECONDS_OF_A_DOUBLE_CLICK = 500;
const marks = $("marks");

let chosenTool = null;
let hasFingers = matchMedia("(pointer: coarse)").matches;
// Where each pointer that is down was last acted on.
const held = new Map();
// What they are doing: "press" until they move, then "draw", "drag", "pan", "turn" or "pinch".
let gesture = null;
let openedAt = -Infinity;
let hadCard = false;

const pixelOf = ({ offsetX, offsetY }) => ({ x: Math.floor(offsetX), y: Math.floor(offsetY) });
const isFinger = (event) => event.pointerType === "touch";
const opensLayers = () => shown.frame?.view === "layers" && tool() === "move";
const canDraw = () => tool() === "draw" && shown.frame?.canDraw;
const canSelect = () => tool() === "select" && !showsCubes();

/** Until one is chosen, only a mouse on a single layer draws. */
function tool() {
  if (showsCubes()) return chosenTool === "select" ? "select" : "move";
  return chosenTool ?? (hasFingers || shown.frame?.view === "layers" ? "move" : "draw");
}

export function chooseTool(name) {
  chosenTool = name;
  if (name === "draw" && showsCubes()) send("view", { value: "plane" });
  if (name === "draw" && shown.frame?.selection) send("place");
  showTool();
}

export function showTool() {
  press($("tools").children, (button) => button.tool === tool());
  $("selecting").hidden = tool() !== "select" && !shown.frame?.selection;
  marks.className = canDraw() || canSelect() ? "" : opensLayers() ? "opens" : "moves";
  if (opensLayers()) setHint("Click to open this layer.");
  else if (tool() !== "draw") setHint("");
  else if (shown.frame?.view !== "layers") setHint(canDraw() ? "" : "Zoom in to draw.");
  else setHint(canDraw() ? "Click to draw." : "Zoom in to draw, or choose Move to open a layer.");
}

/** A selection that comes by a key or a paste takes the pointer, and a floating one the keys. */
export function noticeSelection(before, now) {
  const hasFloated = now?.floating && !before?.floating;
  if (now && (!before || hasFloated)) chosenTool = "select";
  if (!hasFloated || document.activeElement.dataset.typing) return;
  focusCells();
  // On a phone the lists are a screen below the buttons that place it.
  $("above").scrollIntoView({ block: "nearest" });
}

/** Where the keys act, with a ring around it but no card. */
export function focusCells() {
  marks.focus({ focusVisible: true });
  if (isPointingByKeys()) point(null);
}

/** An arrow key: one cell along if cells are large, and otherwise a short way. */
export function nudge(right, down, isFar) {
  if (!shown.frame) return;
  if (showsCubes()) {
    turn(right * (isFar ? 64 : 16), down * (isFar ? 64 : 16));
  } else {
    const pixels = (shown.frame.step >= 4 ? shown.frame.step : 16) * (isFar ? 8 : 1);
    pan(-right * pixels, -down * pixels * (shown.frame.hexagonal ? 7 / 8 : 1));
  }
  marks.focus({ preventScroll: true });
  point("keys");
}

function draw(to, from) {
  send("draw", { ...to, ...(from && { fromX: from.x, fromY: from.y }), state: stateToDraw() });
}

function openLayer(at) {
  openedAt = performance.now();
  send("open-layer", at);
}

function wouldEdit(event) {
  const isPlain = !event.shiftKey && event.buttons <= 1 && event.button <= 0;
  const isLate = performance.now() - openedAt > MILLISECONDS_OF_A_DOUBLE_CLICK;
  return isPlain && isLate && (canDraw() || canSelect());
}

function beginEdit(at) {
  if (canDraw()) draw(at);
  else send("grab", at);
  return canDraw() ? "draw" : "drag";
}

function beginDrag(event, from) {
  if (wouldEdit(event)) return beginEdit(from);
  return showsCubes() && !event.shiftKey && event.buttons <= 1 ? "turn" : "pan";
}

/** The middle of two fingers, and how far apart they are. */
function span() {
  const [a, b] = held.values();
  const middle = { x: Math.round((a.x + b.x) / 2), y: Math.round((a.y + b.y) / 2) };
  return { middle, length: Math.max(1, Math.hypot(a.x - b.x, a.y - b.y)) };
}

function pinch(id, now) {
  const before = span();
  held.set(id, now);
  const after = span();
  pan(after.middle.x - before.middle.x, after.middle.y - before.middle.y);
  zoom(Math.log2(after.length / before.length), after.middle);
}

marks.addEventListener("pointerdown", (event) => {
  if (!shown.frame || held.size === 2) return;
  hasFingers ||= isFinger(event);
  hadCard = !$("card").hidden;
  showTool();
  marks.setPointerCapture(event.pointerId);
  held.set(event.pointerId, pixelOf(event));
  point(null);
  if (held.size === 2) {
    if (gesture === "draw" || gesture === "drag") send("cancel-gesture");
    gesture = "pinch";
  } else {
    // A finger may be the first of two, so it edits only once it has moved or lifted.
    gesture = !isFinger(event) && wouldEdit(event) ? beginEdit(pixelOf(event)) : "press";
  }
});

marks.addEventListener("pointermove", (event) => {
  const [last, now] = [held.get(event.pointerId), pixelOf(event)];
  if (!last) return held.size || isFinger(event) || canSelect() ? undefined : point(now);
  if (held.size === 2) return pinch(event.pointerId, now);
  const [right, down] = [now.x - last.x, now.y - last.y];
  if (gesture === "press") {
    if (Math.hypot(right, down) < (isFinger(event) ? SLOP.touch : SLOP.mouse)) return;
    gesture = beginDrag(event, last);
  }
  if (gesture === "draw") draw(now, last);
  else if (gesture === "drag") send("drag", now);
  else if (gesture === "turn") turn(right, down);
  else if (gesture === "pan") pan(right, down);
  held.set(event.pointerId, now);
});

function release(event) {
  const at = held.get(event.pointerId);
  if (!held.delete(event.pointerId)) return;
  const isClick = gesture === "press" && event.type === "pointerup" && event.button === 0;
  if (isClick && opensLayers()) openLayer(at);
  else if (isClick && wouldEdit(event)) beginEdit(at);
  else if (isClick && event.shiftKey && canSelect()) send("grab", { ...at, extends: true });
  else if (isFinger(event) && isClick && !hadCard) point({ ...at, isTap: true });
  else if (!isFinger(event) && !held.size && !canSelect()) point(at);
  if (!held.size) gesture = null;
}
marks.addEventListener("pointerup", release);
marks.addEventListener("pointercancel", release);
marks.addEventListener("pointerleave", (event) => isFinger(event) || point(null));
// Chromium takes a quick drag for a fling even where nothing scrolls, and swallows the next tap.
marks.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
marks.addEventListener("contextmenu", (event) => event.preventDefault());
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
marks.addEventListener("blur", () => isPointingByKeys() && point(null));
marks.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || shown.frame?.selection) return;
  if (canSelect()) {
    send("grab");
    send("drag");
    return point(null);
  }
  if (opensLayers()) openLayer({});
  else draw({});
  point("keys");
});
showTool();
