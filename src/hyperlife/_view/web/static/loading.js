// The ways in for a pattern or a rule file: the two lists, pasting, opening and dropping.

import { $, element } from "./dom.js";
import { send } from "./link.js";
import { showMessage } from "./messages.js";

const LISTS = { classics: "classic", gallery: "exhibit" };
const LONGEST_SHOWN_PASTE = 200_000;

let mostUploaded = 0;

/** The fields of a request that loads as the switch says. */
const mode = () => ($("loading").lastElementChild.ariaPressed === "true" ? { adds: true } : {});

export function showChoices({ most, classics, gallery, rules }) {
  mostUploaded = most;
  const option = ({ name, description }) =>
    element("option", { value: name, title: description }, name);
  for (const [id, groups] of Object.entries({ classics, gallery })) {
    for (const [label, entries] of Object.entries(groups))
      $(id).append(element("optgroup", { label }, ...entries.map(option)));
  }
  $("rules").append(...rules.map(({ name, rule }) => element("option", { value: name }, rule)));
}

function fits(size) {
  const limit = `${mostUploaded / 2 ** 20} MiB`;
  if (size > mostUploaded)
    showMessage(`The page takes up to ${limit}. Give a larger file to hyperlife view.`, true);
  return size <= mostUploaded;
}

function paste(text, fields = mode()) {
  const body = new TextEncoder().encode(text);
  if (fits(body.length)) send("paste", fields, body);
}

async function open(file) {
  if (!file || !fits(file.size)) return;
  const content = await file
    .arrayBuffer()
    .catch(() => showMessage(`Cannot read ${file.name}.`, true));
  if (content) send("open", { name: file.name, ...mode() }, new Uint8Array(content));
}

for (const [id, action] of Object.entries(LISTS)) {
  const list = $(id);
  list.addEventListener("change", () => {
    send(action, { name: list.value, ...mode() });
    // So that the same one can be added again.
    if (mode().adds && !list.dataset.typing) list.value = "";
  });
  // A list that is being typed in keeps the keys.
  list.addEventListener("keydown", ({ key }) => key !== "Enter" && (list.dataset.typing = "yes"));
  list.addEventListener("pointerdown", () => delete list.dataset.typing);
  list.addEventListener("blur", () => {
    delete list.dataset.typing;
    list.value = "";
  });
}
$("file").addEventListener("change", async ({ target }) => {
  await open(target.files[0]);
  target.value = "";
});
$("paste-form").addEventListener("submit", (event) => {
  event.preventDefault();
  paste($("paste").value);
});

document.addEventListener("paste", (event) => {
  const { files } = event.clipboardData;
  const text = event.clipboardData.getData("text");
  // A field of one line would run a rule file's lines together.
  const isRuleFile = event.target === $("rule") && /^\s*@RULE\b/m.test(text);
  const isInField = event.target.matches?.("textarea, input:not([type=range])");
  if (isInField && !isRuleFile && !files.length) return;
  event.preventDefault();
  if (files.length) return open(files[0]);
  // From there, Load can open it by itself.
  if (text.length < LONGEST_SHOWN_PASTE) $("paste").value = text;
  paste(text, { adds: true });
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const { files } = event.dataTransfer;
  if (files.length) open(files[0]);
  else paste(event.dataTransfer.getData("text"));
});
