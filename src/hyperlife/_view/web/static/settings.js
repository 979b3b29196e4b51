// The fields that set the universe. One that is refused keeps its text and its message, and nothing
// runs until it is mended or dismissed: the old setting must not pass for the new.

import { $, press } from "./dom.js";
import { send } from "./link.js";
import { hideMessage, showMessage } from "./messages.js";

const FIELDS = ["dimensions", "rule", "edges", "size", "title"].map($);

let values = {};
// Each refused field's message.
const refused = new Map();
let isPending = false;
let waiting = [];

export function change(id, value) {
  isPending = true;
  forgive($(id));
  if (id === "size" && !value.trim()) send("edges", { value: "infinite" });
  else send(id === "title" ? "name" : id, { value });
}

/** Do something once the settings in the fields are those of the universe. */
export function onceSettled(action) {
  if (isPending) waiting.push(action);
  else if (refused.size) [...refused.keys()][0].focus();
  else action();
}

/** The server has refused a request. Only text that the user typed is worth keeping. */
export function refuse(id, message) {
  const field = FIELDS.find((each) => each.id === id);
  if (!field) return;
  waiting = [];
  if (!field.matches("input") || isSetting(field)) return;
  refused.set(field, message);
  field.ariaInvalid = true;
}

/** Take any message away, but for that of a field that is still refused. */
export function clearMessage() {
  if (refused.size) showMessage([...refused.values()][0], true);
  else hideMessage();
}

/** Put back what the universe has, in every field that is refused or half typed. */
export function revertSettings() {
  for (const field of FIELDS.filter(isUsers)) {
    forgive(field);
    delete field.dataset.typing;
    field.value = values[field.id];
  }
  hideMessage();
}

export function showSettings({ dimensions, rule, edges, board, name }) {
  values = { dimensions: String(dimensions), rule, edges, size: board, title: name };
  for (const field of FIELDS) {
    if (!isUsers(field) && !isSetting(field)) field.value = values[field.id];
  }
  press($("usual-dimensions").children, (button) => button.dimensions === values.dimensions);
  isPending = false;
  for (const action of waiting.splice(0)) action();
}

/** Whether a field holds nothing but the present setting, so that Undo is not about its text. */
export const isSetting = (field) => field.value === values[field.id];

const isUsers = (field) => refused.has(field) || field.dataset.typing;

function forgive(field) {
  field.ariaInvalid = null;
  return refused.delete(field);
}

for (const field of FIELDS) {
  field.addEventListener("input", () => (field.dataset.typing = "yes"));
  field.addEventListener("blur", () => delete field.dataset.typing);
  field.addEventListener("change", () => {
    delete field.dataset.typing;
    if (!isSetting(field) || refused.has(field) || isPending) change(field.id, field.value);
  });
}
