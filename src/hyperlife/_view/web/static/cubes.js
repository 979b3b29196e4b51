// Paints cubes that can be orbited. The view has no perspective, so every cube of one hue looks
// the same: each is a copy of one small picture, placed from back to front.

import { css, hueIndex, mix } from "./palette.js";

const EDGE = 0.88;
const HOME = { turn: 0.52, tilt: 0.46, magnification: 1 };
const LARGEST_CUBE = 240;
// Past this many pixels, a covered cube shows through the gaps between its neighbours.
const LARGEST_SEAMLESS_CUBE = 16;
const WHITE = [255, 255, 255];
const BLACK = [0, 0, 0];

export class Orbit {
  #pose = { ...HOME };
  #painted = null;

  reset() {
    this.#pose = { ...HOME };
  }

  turn(right, down) {
    this.#pose.turn -= right / 160;
    this.#pose.tilt = Math.max(-1.5, Math.min(1.5, this.#pose.tilt + down / 160));
  }

  magnify(octaves) {
    this.#pose.magnification = Math.max(0.25, Math.min(8, this.#pose.magnification * 2 ** octaves));
  }

  paint(context, frame, palette, ratio) {
    const { width, height } = context.canvas;
    const view = this.#project(frame.size, width, height, ratio);
    const { cubes, columns } = cubesBackToFront(frame, view);
    this.#painted = { view, cubes, ratio };
    context.fillStyle = css(palette.paper);
    context.fillRect(0, 0, width, height);
    if (view.toward[2] > 0) paintFloor(context, view, frame.size, columns, palette);
    paintCompass(context, view, palette, ratio);
    const sprites = palette.hues.map((hue) => cubeSprite(view, hue));
    const layers = Array.from(
      { length: frame.size[2] },
      (_, z) => sprites[hueIndex([z, frame.size[2]])],
    );
    for (const cube of cubes) {
      const [x, y] = view.place(cube);
      const sprite = layers[cube[2]];
      context.drawImage(
        sprite,
        Math.round(x - sprite.width / 2),
        Math.round(y - sprite.height / 2),
      );
    }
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

  /** Outline the faces of one cube, on a canvas measured in device pixels. */
  outline(context, cube) {
    const { view } = this.#painted;
    for (const axis of [0, 1, 2]) {
      trace(context, face(view, axis), view.place(cube));
      context.stroke();
    }
  }

  #project(size, width, height, ratio) {
    const { turn, tilt, magnification } = this.#pose;
    const [sin, cos, rise, flat] = [Math.sin(turn), Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
    // Room for the box at any turn, so that orbiting does not change its size.
    const diagonal = Math.hypot(size[0] + 2, size[1] + 2);
    const tall = diagonal * Math.sin(HOME.tilt) + (size[2] + 1) * Math.cos(HOME.tilt);
    const fitting = Math.min((0.96 * width) / diagonal, (0.94 * height) / tall, 64 * ratio);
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
      return [width / 2 + x - middle[0], height / 2 + y - middle[1]];
    };
    return { axes, scale, shift, place, toward: [sin * flat, cos * flat, rise] };
  }
}

/** The cubes to paint, and the columns of the floor that they shade. */
function cubesBackToFront({ size: [width, height, depth], body }, { toward, scale }) {
  const [right, front, up] = toward.map((part) => (part >= 0 ? 1 : -1));
  const nth = (sign, n, length) => (sign > 0 ? n : length - 1 - n);
  const isLive = (x, y, z) => {
    const bit = (z * height + y) * width + x;
    return (body[bit >> 3] >> (bit & 7)) & 1;
  };
  const cubes = [];
  const columns = new Set();
  for (let k = 0; k < depth; k++) {
    for (let j = 0; j < height; j++) {
      for (let i = 0; i < width; i++) {
        const x = nth(right, i, width);
        const y = nth(front, j, height);
        const z = nth(up, k, depth);
        if (!isLive(x, y, z)) continue;
        columns.add(y * width + x);
        const isInside = i < width - 1 && j < height - 1 && k < depth - 1;
        const isCovered =
          isInside && isLive(x + right, y, z) && isLive(x, y + front, z) && isLive(x, y, z + up);
        if (!isCovered || scale > LARGEST_SEAMLESS_CUBE) cubes.push([x, y, z]);
      }
    }
  }
  return { cubes, columns };
}

/** The corners of the face across an axis that looks toward the viewer, from the cube's middle. */
function face(view, axis) {
  return [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map((signs) => {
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

function sprite(view, faces) {
  const [width, height] = [0, 1].map(
    (i) => 2 * Math.ceil(view.axes.reduce((sum, axis) => sum + Math.abs(axis[i]), 2) / 2),
  );
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d");
  context.lineWidth = 0.6;
  for (const [corners, colour] of faces) {
    trace(context, corners, [width / 2, height / 2]);
    context.fillStyle = context.strokeStyle = css(colour);
    context.fill();
    context.stroke();
  }
  return canvas.transferToImageBitmap();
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

function paintFloor(context, view, [width, height], columns, palette) {
  const level = -1.5;
  const corners = [
    [-1, -1],
    [width, -1],
    [width, height],
    [-1, height],
  ];
  trace(
    context,
    corners.map((corner) => view.place([...corner, level])),
  );
  context.fillStyle = css(mix(palette.paper, palette.tile, 0.7));
  context.fill();

  const flat = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(([x, y]) => view.shift([(x * EDGE) / 2, (y * EDGE) / 2, 0]));
  const shadow = sprite(view, [[flat, mix(palette.tile, palette.muted, 0.18)]]);
  for (const column of columns) {
    const [x, y] = view.place([column % width, Math.floor(column / width), level]);
    context.drawImage(shadow, Math.round(x - shadow.width / 2), Math.round(y - shadow.height / 2));
  }
}

function paintCompass(context, view, palette, ratio) {
  const [x, y] = [context.canvas.width - 52 * ratio, 56 * ratio];
  context.strokeStyle = context.fillStyle = css(palette.muted);
  context.lineWidth = 1.5 * ratio;
  context.font = `${13 * ratio}px ${palette.font}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  view.axes.forEach(([right, down], axis) => {
    const along = (length) => [
      x + (right * length * ratio) / view.scale,
      y + (down * length * ratio) / view.scale,
    ];
    trace(context, [along(0), along(26)]);
    context.stroke();
    context.fillText("xyz"[axis], ...along(38));
  });
}
