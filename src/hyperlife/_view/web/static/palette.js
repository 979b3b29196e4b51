// The theme's colours as [red, green, blue], for the canvas.

export const HUES = 9;
export const mix = (first, second, share) =>
  first.map((a, i) => Math.round(a + (second[i] - a) * share));
export const css = (colour) => `rgb(${colour})`;
const channels = (hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
const isDark = ([red, green, blue]) => 2 * red + 5 * green + blue < 1024;

/** A layer's hue: 0 in the middle, and more toward the ends. One [index, count] an axis. */
export function hueIndex(...axes) {
  const distances = axes.map(([index, count]) => (2 * index - count + 1) / Math.max(count - 1, 6));
  return Math.round(Math.min(1, Math.hypot(...distances)) * (HUES - 1));
}

export function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const [paper, ink, muted, tile, near, half, far] = [
    "paper",
    "ink",
    "muted",
    "tile",
    "near",
    "half",
    "far",
  ].map((name) => channels(style.getPropertyValue(`--${name}`)));
  const hues = Array.from({ length: HUES }, (_, index) => {
    const along = (2 * index) / (HUES - 1);
    return along < 1 ? mix(near, half, along) : mix(half, far, along - 1);
  });
  const font = getComputedStyle(document.body).fontFamily;
  const { theme } = document.documentElement.dataset;
  /** The colour of each state, unless a frame's cells are coloured by layer. */
  const states = (frame) => frame.states?.[theme].map(channels);
  /** What outlines a cell. A rule's own colours may put dark cells on a light page. */
  const marker = (frame) => {
    const ground = frame.background ? near : (states(frame)?.[0] ?? tile);
    return frame.view === "cubes" || isDark(ground) !== isDark(ink) ? ink : paper;
  };
  /** The lines between cells: paper, unless that would glare on a rule's own ground. */
  const ruling = (frame) => {
    const ground = states(frame)?.[0] ?? tile;
    return isDark(ground) === isDark(paper) ? paper : mix(ground, paper, 0.14);
  };
  return { paper, ink, muted, tile, hues, font, states, marker, ruling };
}
