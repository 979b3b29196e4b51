// The keyboard, and who has its focus.

import { actions, changeSpeed, nextView } from "./controls.js";
import { $ } from "./dom.js";
import { chooseTool, nudge } from "./gestures.js";
import { isOpen, send } from "./link.js";
import { change, isSetting } from "./settings.js";
import { nextState } from "./states.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = {
  " ": actions.play,
  n: actions.step,
  b: actions.back,
  r: actions.reset,
  g: () => $("jump").select(),
  "<": () => changeSpeed(-1),
  ">": () => changeSpeed(1),
  "+": actions["zoom-in"],
  "=": actions["zoom-in"],
  "-": actions["zoom-out"],
  f: actions.fit,
  "[": () => send("layer", { axis: 2, steps: -1 }),
  "]": () => send("layer", { axis: 2, steps: 1 }),
  "{": () => send("layer", { axis: 3, steps: -1 }),
  "}": () => send("layer", { axis: 3, steps: 1 }),
  2: () => change("dimensions", "2"),
  3: () => change("dimensions", "3"),
  4: () => change("dimensions", "4"),
  v: nextView,
  d: () => chooseTool("draw"),
  m: () => chooseTool("move"),
  s: nextState,
  t: actions.theme,
  p: actions.panel,
};

// A list keeps the focus, for its arrows. But after a choice from it, the letters are the page's.
let chosenFrom = null;
document.addEventListener("change", ({ target }) => {
  if (target.matches("select")) chosenFrom = target;
});
document.addEventListener("focusout", () => (chosenFrom = null));

const isTyping = (target) =>
  target !== chosenFrom && target.matches("textarea, select, input:not([type=range])");

/** What a key does with Control or Command, if anything. */
function shortcut({ key, shiftKey, target }) {
  if (isTyping(target) && !target.matches("select") && !isSetting(target)) return undefined;
  return { z: shiftKey ? actions.redo : actions.undo, y: actions.redo }[key.toLowerCase()];
}

function arrow({ key, shiftKey, target }) {
  if (target.matches("input, select")) return undefined;
  const group = target.closest("[role=group]");
  if (!group) return () => nudge(...ARROWS[key], shiftKey);
  const buttons = [...group.querySelectorAll("button:enabled:not([hidden])")];
  const next = buttons.indexOf(target) + ARROWS[key][0] + ARROWS[key][1];
  return () => buttons.at(next % buttons.length).focus();
}

function escape(target) {
  if (isTyping(target)) $("play").focus({ preventScroll: true });
  actions.dismiss();
  send("pause");
}

function actionOf(event) {
  const { key, target } = event;
  // AltGr, which many keyboards need for brackets, counts as Control and Alt together.
  if (event.metaKey || (event.ctrlKey !== event.altKey && !/^[[\]{}]$/.test(key)))
    return event.altKey ? undefined : shortcut(event);
  if (key === "Escape") return () => escape(target);
  if (isTyping(target) || (key === " " && target.matches("button, summary"))) return undefined;
  if (key in ARROWS) return arrow(event);
  return key.length === 1 ? KEYS[key.toLowerCase()] : undefined;
}

document.addEventListener("keydown", (event) => {
  // A suggestion taken from the list of rules comes as a key with no name.
  const action = isOpen() && event.key && actionOf(event);
  if (!action) return;
  event.preventDefault();
  if (event.target === chosenFrom) $("play").focus({ preventScroll: true });
  action();
});
