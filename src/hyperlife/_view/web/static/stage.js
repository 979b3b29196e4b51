// The canvas: keeps its size, and paints each frame in the way that its view needs.

import { Orbit } from "./cubes.js";
import { $ } from "./dom.js";
import { send } from "./link.js";
import { css, readPalette } from "./palette.js";
import { paintLabels, paintSeams, paintSelection, paintTiles } from "./tiles.js";

const LARGEST_SIDE = 4096;
const context = $("cells").getContext("2d", { alpha: false });

export const orbit = new Orbit();
/** What is on the canvas now. `ratio` is the device's pixels to one of the page's. */
export const shown = { frame: null, palette: null, ratio: 1 };
export const showsCubes = () => shown.frame?.view === "cubes";

let isRepaintDue = false;

export function showFrame(frame) {
  if (shown.frame && frame.pattern !== shown.frame.pattern) orbit.reset();
  shown.frame = frame;
  paint();
}

export function useTheme() {
  shown.palette = readPalette();
  repaint();
}

export function zoom(octaves, at = {}) {
  if (!showsCubes()) return send("zoom", { octaves, ...at });
  orbit.magnify(octaves);
  repaint();
}

/** Drag the cells by so many pixels. */
export function pan(right, down) {
  if (!showsCubes()) return send("pan", { x: -right, y: -down });
  orbit.pan(right, down);
  repaint();
}

export function turn(right, down) {
  orbit.turn(right, down);
  repaint();
}

export function fit() {
  orbit.reset();
  send("fit");
}

export function startStage({ isResumed }) {
  if (!isResumed) orbit.reset();
  new ResizeObserver(resize).observe($("stage"));
}

function resize() {
  const width = Math.min($("stage").clientWidth, LARGEST_SIDE);
  const height = Math.min($("stage").clientHeight, LARGEST_SIDE);
  shown.ratio = devicePixelRatio;
  for (const canvas of [$("marks"), $("cells")]) {
    canvas.width = Math.max(1, Math.round(width * shown.ratio));
    canvas.height = Math.max(1, Math.round(height * shown.ratio));
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
  }
  send("resize", { width, height });
  paint();
}

function paint() {
  const { frame, palette, ratio } = shown;
  if (!frame) {
    context.fillStyle = css(palette.paper);
    context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  } else if (showsCubes()) {
    orbit.paint(context, frame, palette, ratio);
    $("stage").dispatchEvent(new Event("orbited"));
  } else {
    paintTiles(context, frame, palette, ratio);
    context.save();
    context.scale(ratio, ratio);
    if (frame.view === "layers") paintLabels(context, frame, palette);
    else paintSeams(context, frame, palette);
    paintSelection(context, frame, palette);
    context.restore();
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
