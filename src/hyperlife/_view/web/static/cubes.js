// Paints cubes that can be orbited. The view has no perspective, so every cube of one hue looks
// the same: each is a copy of one small picture, placed from back to front.

import { remembered } from "./dom.js";
import { css, hueIndex, mix } from "./palette.js";

const EDGE = 0.88;
const FLOOR = -1.5;
const SQUARE = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
];
const HOME = { turn: 0.52, tilt: 0.46, magnification: 1, right: 0, down: 0 };
const LARGEST_CUBE = 240;
// Past this many pixels, a covered cube shows through the gaps between its neighbours.
const LARGEST_SEAMLESS_CUBE = 16;
const WHITE = [255, 255, 255];
const BLACK = [0, 0, 0];

export class Orbit {
  #pose = { ...HOME, ...JSON.parse(remembered("sessionStorage", "pose")) };
  #painted = null;

  constructor() {
    addEventListener("pagehide", () =>
      remembered("sessionStorage", "pose", JSON.stringify(this.#pose)),
    );
  }

  /** In degrees, as a saved picture takes it. */
  get angle() {
    const degrees = (radians) => (radians * 180) / Math.PI;
    return { turn: degrees(this.#pose.turn - HOME.turn), up: degrees(this.#pose.tilt) };
  }

  reset() {
    this.#pose = { ...HOME };
  }

  turn(right, down) {
    this.#pose.turn -= right / 160;
    this.#pose.tilt = Math.max(-1.5, Math.min(1.5, this.#pose.tilt + down / 160));
  }

  pan(right, down) {
    this.#pose.right += right;
    this.#pose.down += down;
  }

  magnify(octaves) {
    this.#pose.magnification = Math.max(0.25, Math.min(8, this.#pose.magnification * 2 ** octaves));
  }

  paint(context, frame, palette, ratio) {
    const { width, height } = context.canvas;
    const view = this.#project(frame.size, width, height, ratio);
    const { cubes, columns } = cubesBackToFront(frame, view);
    this.#painted = { view, cubes, ratio };
    const backdrop = draft(width, height);
    backdrop.fillStyle = css(palette.paper);
    backdrop.fillRect(0, 0, width, height);
    const hasFloor = view.toward[2] > 0;
    if (hasFloor) paintFloor(backdrop, view, frame.size, palette);
    const colours = frame.byState ? palette.states(frame) : palette.hues;
    const hues = Array.from({ length: frame.size[2] }, (_, z) => hueIndex([z, frame.size[2]]));
    const sprites = [];
    const image = backdrop.getImageData(0, 0, width, height);
    const shadow = shadowSprite(view, palette);
    for (const column of hasFloor ? columns : []) {
      const [x, y] = [column % frame.size[0], Math.floor(column / frame.size[0])];
      stamp(image, shadow, view.place([x, y, FLOOR]));
    }
    for (const cube of cubes) {
      const index = frame.byState ? cube[3] : hues[cube[2]];
      stamp(image, (sprites[index] ??= cubeSprite(view, colours[index])), view.place(cube));
    }
    context.putImageData(image, 0, 0);
    context.save();
    context.lineWidth = 1.5 * ratio;
    paintRulers(context, view, frame, palette, ratio);
    if (frame.selection?.cubes) paintBox(context, view, frame.selection, palette, ratio);
    context.restore();
  }

  /** The nearest cube under a point of the window, as [x, y, z]. */
  pick(x, y) {
    if (!this.#painted) return undefined;
    const { view, cubes, ratio } = this.#painted;
    // A cube's outline is where three strips overlap, one along each of its axes.
    const cross = ([a, b], [c, d]) => a * d - b * c;
    const reaches = view.axes.map(
      (axis) =>
        view.axes.reduce((sum, other) => sum + Math.abs(cross(axis, other)), 0) * (EDGE / 2),
    );
    return cubes.findLast((cube) => {
      const [middleX, middleY] = view.place(cube);
      const away = [x * ratio - middleX, y * ratio - middleY];
      return view.axes.every((axis, i) => Math.abs(cross(axis, away)) <= reaches[i]);
    });
  }

  /** Outline one cube, on a canvas measured in device pixels. Gives its place in the window. */
  outline(context, cube) {
    const { view, ratio } = this.#painted;
    for (const axis of [0, 1, 2]) {
      trace(context, face(view, axis), view.place(cube));
      context.stroke();
    }
    return view.place(cube).map((pixel) => pixel / ratio);
  }

  #project(size, width, height, ratio) {
    const { turn, tilt, magnification, right, down } = this.#pose;
    const [sin, cos, rise, flat] = [Math.sin(turn), Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
    // Room for the box at any turn, so that orbiting does not change its size.
    const diagonal = Math.hypot(size[0] + 2, size[1] + 2);
    const tall = diagonal * Math.sin(HOME.tilt) + (size[2] + 1) * Math.cos(HOME.tilt);
    const fitting = Math.min((0.88 * width) / diagonal, (0.88 * height) / tall, height / 9);
    const scale = Math.min(fitting * magnification, LARGEST_CUBE * ratio);
    const axes = [
      [cos, sin * rise],
      [-sin, cos * rise],
      [0, -flat],
    ].map((axis) => axis.map((v) => v * scale));
    const shift = ([x, y, z]) => [
      x * axes[0][0] + y * axes[1][0],
      x * axes[0][1] + y * axes[1][1] + z * axes[2][1],
    ];
    const middle = shift([(size[0] - 1) / 2, (size[1] - 1) / 2, size[2] / 2 - 1]);
    const place = (cube) => {
      const [x, y] = shift(cube);
      return [width / 2 + right * ratio + x - middle[0], height / 2 + down * ratio + y - middle[1]];
    };
    return { axes, scale, shift, place, toward: [sin * flat, cos * flat, rise] };
  }
}

/** The cubes to paint, as [x, y, z, state], and the columns of the floor that they shade. */
function cubesBackToFront({ size: [width, height, depth], body, byState }, { toward, scale }) {
  const [right, front, up] = toward.map((part) => (part >= 0 ? 1 : -1));
  const nth = (sign, n, length) => (sign > 0 ? n : length - 1 - n);
  const stateAt = (x, y, z) => {
    const index = (z * height + y) * width + x;
    return byState ? body[index] : (body[index >> 3] >> (index & 7)) & 1;
  };
  const cubes = [];
  const columns = new Set();
  for (let k = 0; k < depth; k++) {
    for (let j = 0; j < height; j++) {
      for (let i = 0; i < width; i++) {
        const x = nth(right, i, width);
        const y = nth(front, j, height);
        const z = nth(up, k, depth);
        const state = stateAt(x, y, z);
        if (!state) continue;
        columns.add(y * width + x);
        const isInside = i < width - 1 && j < height - 1 && k < depth - 1;
        const isCovered =
          isInside &&
          stateAt(x + right, y, z) &&
          stateAt(x, y + front, z) &&
          stateAt(x, y, z + up);
        if (!isCovered || scale > LARGEST_SEAMLESS_CUBE) cubes.push([x, y, z, state]);
      }
    }
  }
  return { cubes, columns };
}

/** The corners of the face across an axis that looks toward the viewer, from the cube's middle. */
function face(view, axis) {
  return SQUARE.map((signs) => {
    const corner = [...signs];
    corner.splice(axis, 0, view.toward[axis] >= 0 ? 1 : -1);
    return view.shift(corner.map((sign) => (sign * EDGE) / 2));
  });
}

function trace(context, corners, [x, y] = [0, 0]) {
  context.beginPath();
  for (const corner of corners) context.lineTo(x + corner[0], y + corner[1]);
  context.closePath();
}

/** A canvas whose pixels are quick to read back. */
function draft(width, height) {
  return new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
}

function sprite(view, faces) {
  const [width, height] = [0, 1].map(
    (i) => 2 * Math.ceil(view.axes.reduce((sum, axis) => sum + Math.abs(axis[i]), 2) / 2),
  );
  const context = draft(width, height);
  context.lineWidth = 0.6;
  for (const [corners, colour] of faces) {
    trace(context, corners, [width / 2, height / 2]);
    context.fillStyle = context.strokeStyle = css(colour);
    context.fill();
    context.stroke();
  }
  return context.getImageData(0, 0, width, height);
}

function cubeSprite(view, hue) {
  // The light is above and to the left of the viewer, wherever they have gone.
  const lit = (axis) => {
    if (axis === 2) return view.toward[2] >= 0 ? mix(hue, WHITE, 0.34) : mix(hue, BLACK, 0.5);
    const rightward = (view.axes[axis][0] / view.scale) * (view.toward[axis] >= 0 ? 1 : -1);
    return mix(hue, BLACK, Math.max(0, 0.1 + 0.24 * rightward));
  };
  return sprite(
    view,
    [0, 1, 2].map((axis) => [face(view, axis), lit(axis)]),
  );
}

function shadowSprite(view, palette) {
  const corners = SQUARE.map(([x, y]) => view.shift([(x * EDGE) / 2, (y * EDGE) / 2, 0]));
  return sprite(view, [[corners, mix(palette.tile, palette.muted, 0.18)]]);
}

/** Blend a sprite into an image. For many small ones, this is far quicker than `drawImage`. */
function stamp({ data: target, width, height }, sprite, [x, y]) {
  const { data: source, width: across, height: down } = sprite;
  const left = Math.round(x - across / 2);
  const top = Math.round(y - down / 2);
  const first = Math.max(0, -left);
  const stop = Math.min(across, width - left);
  for (let j = Math.max(0, -top); j < down && top + j < height; j++) {
    let from = 4 * (j * across + first);
    let to = 4 * ((top + j) * width + left + first);
    for (let i = first; i < stop; i++, from += 4, to += 4) {
      const alpha = source[from + 3];
      if (alpha === 0) continue;
      for (let channel = 0; channel < 3; channel++) {
        const under = target[to + channel] * (255 - alpha);
        target[to + channel] = (source[from + channel] * (alpha + 1) + under) >> 8;
      }
    }
  }
}

function paintFloor(context, view, [width, height], palette) {
  const corners = SQUARE.map(([x, y]) =>
    view.place([x < 0 ? -1 : width, y < 0 ? -1 : height, FLOOR]),
  );
  trace(context, corners);
  context.fillStyle = css(mix(palette.paper, palette.tile, 0.7));
  context.fill();
}

/** Along the floor's two near edges, and up from its leftmost corner: each axis and its ends. */
function paintRulers(context, view, { size, ends }, palette, ratio) {
  const font = ratio * Math.max(12, context.canvas.height / ratio / 48);
  context.strokeStyle = context.fillStyle = css(palette.muted);
  context.font = `${font}px ${palette.font}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  const edge = (axis, isFar) => (isFar ? size[axis] : -1);
  const near = [0, 1].map((axis) => edge(axis, view.toward[axis] >= 0));
  const left = [0, 1].map((axis) => edge(axis, view.axes[axis][0] < 0));
  const outward = (axis) => {
    const sign = near[axis] < 0 ? -1 : 1;
    return view.axes[axis].map((part) => (sign * part) / (Math.hypot(...view.axes[axis]) || 1));
  };
  const rulers = [
    [(at) => [at, near[1], FLOOR], outward(1)],
    [(at) => [near[0], at, FLOOR], outward(0)],
    [(at) => [...left, at], [-1, 0]],
  ];
  rulers.forEach(([along, [right, down]], axis) => {
    const beside = (at, far) => {
      const [x, y] = view.place(along(at));
      return [x + right * far * 1.5 * font, y + down * far * font];
    };
    const last = size[axis] - 1;
    trace(context, [beside(-0.5, 0.3), beside(last + 0.5, 0.3)]);
    context.stroke();
    const [from, to] = ends[axis].map((end) => end.replace("-", "−"));
    context.fillText(`${"xyz"[axis]}=${to}`, ...beside(last, 1.6));
    if (Math.hypot(...view.axes[axis]) * last > 2.5 * font)
      context.fillText(from, ...beside(0, 1.3));
  });
}

/** The twelve edges of a selection. */
function paintBox(context, view, { cubes, floating }, palette, ratio) {
  context.strokeStyle = css(palette.ink);
  context.setLineDash(floating ? [5 * ratio, 4 * ratio] : []);
  const cornerAt = (signs) =>
    view.place(signs.map((sign, axis) => cubes[axis][Number(sign > 0)] + sign / 2));
  context.beginPath();
  for (const axis of [0, 1, 2]) {
    for (const signs of SQUARE) {
      context.moveTo(...cornerAt(signs.toSpliced(axis, 0, -1)));
      context.lineTo(...cornerAt(signs.toSpliced(axis, 0, 1)));
    }
  }
  context.stroke();
}
