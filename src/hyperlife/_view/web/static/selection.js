// The bar and the keys that act on a selection. The server does the editing.

import { $, element } from "./dom.js";
import { send } from "./link.js";
import { showMessage } from "./messages.js";
import { shown } from "./stage.js";

const AXES = "xyzw";
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] };
const PAGES = { PageUp: 1, PageDown: -1 };
const FAR = 8;
// These need no selection.
const ALWAYS = ["select-all", "copy", "paste-copied"];

/** The two axes that left and right, and up and down, stand for. */
const plane = () => [...($("plane").value || "xy")].map((name) => AXES.indexOf(name));

const turn = ([axis, toward]) => send("turn", { axis, toward });
const plain = (action) => [action, () => send(action)];

const buttons = {
  ...Object.fromEntries(
    [...ALWAYS, "span", "deselect", "cut", "delete", "stamp", "place"].map(plain),
  ),
  "turn-left": () => turn(plane().reverse()),
  "turn-right": () => turn(plane()),
  "flip-across": () => send("flip", { axis: plane()[0] }),
  "flip-down": () => send("flip", { axis: plane()[1] }),
};
for (const [id, action] of Object.entries(buttons)) $(id).addEventListener("click", action);

/** What a key does with Control or Command, if anything. */
export function selectionShortcut(key) {
  if (key === "c" && !getSelection().isCollapsed) return undefined;
  return buttons[{ a: "select-all", k: "deselect", x: "cut", c: "copy" }[key]];
}

/** What a key does to the selection, if there is one. */
export function selectionKey({ key, code, shiftKey, altKey }) {
  const { selection, dimensions } = shown.frame ?? {};
  if (!selection) return undefined;
  const move = (axis, steps) => () => {
    if (axis >= dimensions) return;
    if (shiftKey && !selection.floating) send("stretch", { axis, steps });
    else send("move", { axis, steps: steps * (shiftKey ? FAR : 1) });
  };
  if (key in ARROWS) return move(plane()[ARROWS[key][0]], ARROWS[key][1]);
  if (key in PAGES) return move(2, PAGES[key]);
  if (key === "Enter") return shiftKey ? buttons.stamp : buttons.place;
  if (key === "Delete" || key === "Backspace") return () => send(shiftKey ? "keep" : "delete");
  // With Alt, a Mac gives another character.
  const name = (altKey ? code.replace("Key", "") : key).toLowerCase();
  const id = { x: "flip-across", y: "flip-down", "<": "turn-left", ">": "turn-right" }[name];
  return id && (() => $(id).click());
}

export function showSelection({ selection, dimensions }) {
  for (const id of Object.keys(buttons)) {
    const needsPlane = /^(turn|flip-down)/.test(id);
    $(id).disabled = (!selection && !ALWAYS.includes(id)) || (needsPlane && dimensions < 2);
  }
  $("place").classList.toggle("primary", Boolean(selection?.floating));
  $("span").hidden = $("plane").hidden = dimensions < 3;
  const axes = [...AXES.slice(0, dimensions)];
  const planes = axes.flatMap((second, i) => axes.slice(0, i).map((first) => first + second));
  if ($("plane").length !== planes.length)
    $("plane").replaceChildren(...planes.map((name) => element("option", {}, name)));
}

export function selectionInWords({ selection, view }) {
  if (!selection) return "";
  // A drag turns the cubes.
  const how = view === "cubes" ? "Move it with the arrow keys or in Layers" : "Drag it";
  return selection.floating
    ? `A piece of ${selection.size} floats. ${how}, then Place it`
    : `${selection.size} selected`;
}

export async function putOnClipboard({ body }) {
  const text = new TextDecoder().decode(body);
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    $("paste").value = text;
    showMessage("The browser keeps its clipboard shut, so the RLE is in the pattern box.", false);
  }
}
