// The keyboard, and who has its focus.

import { actions, changeSpeed, nextView } from "./controls.js";
import { $ } from "./dom.js";
import { chooseTool, nudge } from "./gestures.js";
import { isOpen, send } from "./link.js";
import { selectionKey, selectionShortcut } from "./selection.js";
import { change, isSetting } from "./settings.js";
import { shown } from "./stage.js";
import { nextState } from "./states.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = {
  " ": actions.play,
  n: actions.step,
  b: actions.back,
  r: actions.reset,
  u: actions.reverse,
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
  1: () => change("dimensions", "1"),
  2: () => change("dimensions", "2"),
  3: () => change("dimensions", "3"),
  4: () => change("dimensions", "4"),
  v: nextView,
  d: () => chooseTool("draw"),
  f2: () => chooseTool("draw"),
  e: () => chooseTool("select"),
  f4: () => chooseTool("select"),
  m: () => chooseTool("move"),
  s: nextState,
  t: actions.theme,
  p: actions.panel,
};

// A list keeps the focus, for its arrows. But after a choice by pointer, the letters are the page's.
let chosenFrom = null;
document.addEventListener("change", ({ target }) => {
  if (target.matches("select") && !target.dataset.typing) chosenFrom = target;
});
document.addEventListener("focusout", () => (chosenFrom = null));

const isTyping = (target) =>
  target !== chosenFrom && target.matches("textarea, select, input:not([type=range])");

/** What a key does with Control or Command, if anything. */
function shortcut({ key, shiftKey, target }) {
  if (isTyping(target) && !target.matches("select") && !isSetting(target)) return undefined;
  const name = key.toLowerCase();
  const action = { z: shiftKey ? actions.redo : actions.undo, y: actions.redo }[name];
  return action ?? (isTyping(target) || shiftKey ? undefined : selectionShortcut(name));
}

function arrow({ key, shiftKey, target }) {
  if (target.matches("input, select")) return undefined;
  const group = target.closest("[role=group]");
  if (!group) return () => nudge(...ARROWS[key], shiftKey);
  const buttons = [...group.querySelectorAll("button:enabled:not([hidden])")];
  const next = buttons.indexOf(target) + ARROWS[key][0] + ARROWS[key][1];
  return () => buttons.at(next % buttons.length).focus();
}

/** One thing at a time: the field in hand, then a jump or a search, then the selection. */
function escape(target) {
  actions.dismiss();
  if (isTyping(target)) $("play").focus({ preventScroll: true });
  else if (shown.frame?.selection && !shown.frame.goal && !shown.frame.reversing) send("deselect");
  else send("pause");
}

function actionOf(event) {
  const { key, target, altKey } = event;
  // AltGr, which many keyboards need for brackets, counts as Control and Alt together.
  const isModified = event.ctrlKey !== altKey && !/^[[\]{}]$/.test(key);
  if (event.metaKey || (isModified && !altKey)) return altKey ? undefined : shortcut(event);
  if (key === "Escape") return () => escape(target);
  if (isTyping(target)) return undefined;
  if ([" ", "Enter"].includes(key) && target.matches("button, summary")) return undefined;
  const isControls = key in ARROWS && target.matches("input, select, [role=group] *");
  const ofSelection = isControls ? undefined : selectionKey(event);
  if (ofSelection || isModified) return ofSelection;
  return key in ARROWS ? arrow(event) : KEYS[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  // A suggestion taken from the list of rules comes as a key with no name.
  const action = isOpen() && event.key && actionOf(event);
  if (!action) return;
  event.preventDefault();
  if (event.target === chosenFrom) $("play").focus({ preventScroll: true });
  action();
});
