// The key to a rule's states, which is also where one is chosen to draw with.

import { $, element, press } from "./dom.js";

const key = $("states");
let shown = "";
let brush = 1;

export const stateToDraw = () => brush;

export function nextState() {
  if (key.hidden) return;
  choose((brush + 1) % key.children.length);
  key.children[brush].scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function showStates({ states, rule, layerKey }) {
  const { theme } = document.documentElement.dataset;
  const wanted = JSON.stringify([rule, theme, states, layerKey]);
  if (wanted === shown) return;
  shown = wanted;
  showLayerKey(layerKey?.[theme] ?? []);
  key.hidden = !states || states.names.length <= 2;
  const names = key.hidden ? [] : states.names;
  key.replaceChildren(...names.map((name, state) => newButton(state, name, states[theme][state])));
  choose(brush < names.length ? brush : 1);
}

/** Under two states, a cube's colour tells its layer. */
function showLayerKey(entries) {
  const lines = entries.map(([colour, words]) =>
    element("span", {}, newSwatch(colour), words.replaceAll("-", "−")),
  );
  $("layer-key").replaceChildren("Colour shows the layer", ...lines);
  $("layer-key").hidden = !entries.length;
}

function newSwatch(colour) {
  const swatch = element("i");
  swatch.style.background = colour;
  return swatch;
}

function choose(state) {
  brush = state;
  press(key.children, (button) => Number(button.state) === brush);
  // One stop for Tab, however many states there are. The arrows reach the rest.
  for (const button of key.children) button.tabIndex = button.ariaPressed === "true" ? 0 : -1;
}

function newButton(state, name, colour) {
  const title = `Draw with state ${state}`;
  const button = element("button", { title }, newSwatch(colour), `${state} ${name}`.trim());
  button.dataset.state = state;
  button.addEventListener("click", () => choose(state));
  return button;
}
