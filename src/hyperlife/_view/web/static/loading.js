// The ways in for a pattern or a rule file: the two lists, pasting, opening and dropping.

import { $, element } from "./dom.js";
import { send } from "./link.js";
import { showMessage } from "./messages.js";

const LISTS = { classics: "classic", gallery: "exhibit" };

let mostUploaded = 0;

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

function paste(text) {
  const body = new TextEncoder().encode(text);
  if (fits(body.length)) send("paste", {}, body);
}

async function open(file) {
  if (!file || !fits(file.size)) return;
  const content = await file
    .arrayBuffer()
    .catch(() => showMessage(`Cannot read ${file.name}.`, true));
  if (content) send("open", { name: file.name }, new Uint8Array(content));
}

for (const [id, action] of Object.entries(LISTS)) {
  $(id).addEventListener("change", ({ target }) => send(action, { name: target.value }));
  $(id).addEventListener("blur", ({ target }) => (target.value = ""));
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
  if (files.length) open(files[0]);
  else if (isRuleFile || !event.target.matches?.("textarea, input:not([type=range])")) paste(text);
  else return;
  event.preventDefault();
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
