// What the buttons do. The keys do the same.

import { $, press, remembered } from "./dom.js";
import { chooseTool, focusCells } from "./gestures.js";
import { send } from "./link.js";
import { change, onceSettled, revertSettings } from "./settings.js";
import { fit, useTheme, zoom } from "./stage.js";
import { showStates } from "./states.js";

const VIEWS = ["layers", "cubes", "plane"];
const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

let frame = null;

export const remember = (shown) => (frame = shown);

const run = (action, fields) => onceSettled(() => send(action, fields));

export const actions = {
  play: () => (frame?.playing ? send("pause") : run("play")),
  back: () => run("back"),
  step: () => run("step"),
  reverse: () => run("reverse"),
  reset: () => send("reset"),
  undo: () => send("undo"),
  redo: () => send("redo"),
  cancel: () => send("pause"),
  soup: () => send("soup"),
  clear: () => send("clear"),
  follow: () => send("follow"),
  open: () => $("file").click(),
  fit,
  "zoom-in": () => zoom(0.5),
  "zoom-out": () => zoom(-0.5),
  dismiss: revertSettings,
  theme: () => {
    const theme = root.dataset.theme === "dark" ? "light" : "dark";
    remembered("localStorage", "theme", theme);
    setTheme(theme);
  },
  panel: () => {
    $("panel").ariaExpanded = $("side").hidden;
    $("side").hidden = !$("side").hidden;
  },
};

export function nextView() {
  send("view", { value: VIEWS[(VIEWS.indexOf(frame?.view) + 1) % VIEWS.length] });
  focusCells();
}

export function changeSpeed(notches) {
  $("speed").stepUp(notches);
  send("speed", { notch: $("speed").valueAsNumber });
}

function setTheme(theme) {
  root.dataset.theme = theme;
  useTheme();
  if (frame) showStates(frame);
}

function followSystem() {
  setTheme(remembered("localStorage", "theme") ?? (prefersDark.matches ? "dark" : "light"));
}

for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);

const groups = {
  views: ({ view }) => send("view", { value: view }),
  tools: ({ tool }) => chooseTool(tool),
  loading: ({ mode }) => press($("loading").children, (button) => button.mode === mode),
  "usual-dimensions": ({ dimensions }) => change("dimensions", dimensions),
};
for (const [id, action] of Object.entries(groups)) {
  for (const button of $(id).children)
    button.addEventListener("click", () => action(button.dataset));
}

// After a click, Space should play and pause, not press the same button again.
document.addEventListener(
  "click",
  (event) => event.detail && event.target.closest("button:not(#play)")?.blur(),
);

$("speed").addEventListener("input", () => changeSpeed(0));
$("jump-form").addEventListener("submit", (event) => {
  event.preventDefault();
  $("play").focus({ preventScroll: true });
  run("jump", { to: $("jump").value });
});

prefersDark.addEventListener("change", followSystem);
followSystem();
