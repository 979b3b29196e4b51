// Downloads, the spare copy that outlives the server, and the offer of earlier work.

import { $, element, setText } from "./dom.js";
import { isOpen, send } from "./link.js";
import { orbit } from "./stage.js";

let spare = null;

export function saveFile({ name, body }) {
  const address = URL.createObjectURL(new Blob([body]));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function keepSpare(file) {
  spare = file;
  $("save").title = file.name;
}

export function offerBackups({ backups, isResumed }) {
  const when = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const words = ({ label, time }) => `${label} (${when.format(1000 * time)})`;
  $("backups").append(...backups.map((each) => element("option", { value: each.key }, words(each))));
  $("backups").hidden = !backups.length;
  if (!backups.length || isResumed) return;
  setText("offer-text", `Earlier work: ${words(backups[0])}`);
  $("offer").hidden = false;
  $("restore").addEventListener("click", () => send("restore", { key: backups[0].key }));
}

function download() {
  if (isOpen()) send("download", { as: $("format").value, ...orbit.angle });
  else if (spare) saveFile(spare);
}

for (const id of ["download", "save"]) $(id).addEventListener("click", download);
$("decline").addEventListener("click", () => ($("offer").hidden = true));
$("backups").addEventListener("change", ({ target }) => {
  send("restore", { key: target.value });
  target.value = "";
});
