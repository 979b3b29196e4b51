// The fields that set the universe. One that is refused keeps its text, and nothing runs until it
// is mended or dismissed: the old setting must not pass for the new.

import { $, press } from "./dom.js";
import { send } from "./link.js";

const FIELDS = ["dimensions", "rule", "edges", "size"];

let values = {};
let refused = null;
let isPending = false;
let waiting = [];

export function change(id, value) {
  isPending = true;
  if (id === "size" && !value.trim()) send("edges", { value: "infinite" });
  else send(id, { value });
}

/** Do something once the settings in the fields are those of the universe. */
export function onceSettled(action) {
  if (isPending) waiting.push(action);
  else if (refused) refused.focus();
  else action();
}

/** The server has refused a request. Only text that the user typed is worth keeping. */
export function refuse(id) {
  const field = FIELDS.includes(id) ? $(id) : null;
  if (!field) return;
  waiting = [];
  if (!field.matches("input") || field.value === values[id]) return;
  refused = field;
  field.ariaInvalid = true;
}

export function forgetRefusal() {
  if (!refused) return;
  refused.ariaInvalid = null;
  if (!isPending) refused.value = values[refused.id];
  refused = null;
}

export function showSettings({ dimensions, rule, edges, board }) {
  values = { dimensions: String(dimensions), rule, edges, size: board };
  for (const field of FIELDS.map($)) {
    const isUsers = field === refused || field.dataset.typing;
    if (!isUsers && field.value !== values[field.id]) field.value = values[field.id];
  }
  press($("usual-dimensions").children, (button) => button.dimensions === values.dimensions);
  isPending = false;
  for (const action of waiting.splice(0)) action();
}

/** Whether a field holds nothing but the present setting, so that Undo is not about its text. */
export const isSetting = (field) => field.value === values[field.id];

for (const field of FIELDS.map($)) {
  field.addEventListener("input", () => (field.dataset.typing = "yes"));
  field.addEventListener("blur", () => delete field.dataset.typing);
  field.addEventListener("change", () => {
    delete field.dataset.typing;
    change(field.id, field.value);
  });
}
