// Joins the controls, the keys and the socket.

import { $ } from "./dom.js";
import { isAnswered, listen, send } from "./link.js";
import {
  chooseTool,
  fit,
  nudge,
  showCell,
  showFrame,
  startStage,
  useTheme,
  zoom,
} from "./stage.js";
import {
  awaitFrame,
  hideMessage,
  showChoices,
  showMessage,
  showStatus,
  showWorking,
  stopWaiting,
} from "./status.js";

const VIEWS = ["layers", "cubes", "plane"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const root = document.documentElement;

let frame = null;
let unpainted = 0;
let mostUploaded = 0;

listen("hello", (hello) => {
  mostUploaded = hello.most;
  showChoices(hello);
  startStage();
});

// The session sends another frame for each that is painted, so a slow screen is never flooded.
listen("frame", (next) => {
  frame = next;
  if (unpainted++) return;
  requestAnimationFrame(() => {
    for (; unpainted; unpainted--) send("painted");
    showFrame(frame);
    showStatus(frame, isAnswered(frame));
  });
});

listen("asked", (action) => {
  document.body.ariaBusy = true;
  if (action !== "resize") hideMessage();
  awaitFrame();
});
// A frame that came just before this must be painted first, or it would hide the text.
listen("working", ({ text }) => requestAnimationFrame(() => showWorking(text)));
listen("cell", ({ cell }) => showCell(cell));
listen("error", ({ text }) => showMessage(text, true));
listen("notice", ({ text }) => showMessage(text, false));
listen("closed", () => {
  stopWaiting();
  $("working").hidden = true;
  showMessage(
    "The connection has ended. See that hyperlife view is running, and reload this page.",
    true,
  );
});
listen("file", ({ name, body }) => {
  const address = URL.createObjectURL(new Blob([body]));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
});

function setTheme(theme) {
  root.dataset.theme = theme;
  useTheme();
}

function changeSpeed(notches) {
  $("speed").stepUp(notches);
  send("speed", { notch: $("speed").valueAsNumber });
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

const clicks = {
  play: () => send(frame?.playing ? "pause" : "play"),
  step: () => send("step"),
  reset: () => send("reset"),
  cancel: () => send("pause"),
  soup: () => send("soup"),
  clear: () => send("clear"),
  follow: () => send("follow"),
  open: () => $("file").click(),
  download: () => send("download", { as: $("format").value }),
  fit,
  "zoom-in": () => zoom(0.5),
  "zoom-out": () => zoom(-0.5),
  dismiss: hideMessage,
  theme: () => setTheme(root.dataset.theme === "dark" ? "light" : "dark"),
  panel: () => {
    $("panel").ariaExpanded = $("side").hidden;
    $("side").hidden = !$("side").hidden;
  },
};
for (const [id, action] of Object.entries(clicks)) $(id).addEventListener("click", action);

const groups = {
  views: ({ view }) => send("view", { value: view }),
  tools: ({ tool }) => chooseTool(tool),
  "usual-dimensions": ({ dimensions }) => send("dimensions", { value: dimensions }),
};
for (const [id, action] of Object.entries(groups)) {
  for (const button of $(id).children)
    button.addEventListener("click", () => action(button.dataset));
}

// After a click, Space should play and pause, not press the same button again.
document.addEventListener(
  "click",
  (event) => event.detail && event.target.closest("button")?.blur(),
);

for (const id of ["dimensions", "rule", "edges", "size"]) {
  const field = $(id);
  field.addEventListener("input", () => (field.dataset.typing = "yes"));
  field.addEventListener("blur", () => delete field.dataset.typing);
  field.addEventListener("change", () => {
    delete field.dataset.typing;
    if (id === "size" && !field.value.trim()) send("edges", { value: "infinite" });
    else send(id, { value: field.value });
  });
}
$("speed").addEventListener("input", () => changeSpeed(0));
$("classics").addEventListener("change", ({ target }) => send("classic", { name: target.value }));
$("classics").addEventListener("blur", ({ target }) => (target.value = ""));
$("file").addEventListener("change", async ({ target }) => {
  await open(target.files[0]);
  target.value = "";
});
$("jump-form").addEventListener("submit", (event) => {
  event.preventDefault();
  send("jump", { to: $("jump").value });
  document.activeElement.blur();
});
$("paste-form").addEventListener("submit", (event) => {
  event.preventDefault();
  paste($("paste").value);
});

const isTyping = ({ target }) => target.matches?.("textarea, select, input:not([type=range])");
document.addEventListener("paste", (event) => {
  const { files } = event.clipboardData;
  if (files.length) open(files[0]);
  else if (!isTyping(event)) paste(event.clipboardData.getData("text"));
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

const keys = {
  " ": clicks.play,
  n: clicks.step,
  b: () => send("back"),
  r: clicks.reset,
  g: () => $("jump").select(),
  "<": () => changeSpeed(-1),
  ">": () => changeSpeed(1),
  "+": clicks["zoom-in"],
  "=": clicks["zoom-in"],
  "-": clicks["zoom-out"],
  f: fit,
  "[": () => send("layer", { axis: 2, steps: -1 }),
  "]": () => send("layer", { axis: 2, steps: 1 }),
  "{": () => send("layer", { axis: 3, steps: -1 }),
  "}": () => send("layer", { axis: 3, steps: 1 }),
  2: () => send("dimensions", { value: "2" }),
  3: () => send("dimensions", { value: "3" }),
  4: () => send("dimensions", { value: "4" }),
  v: () => send("view", { value: VIEWS[(VIEWS.indexOf(frame.view) + 1) % VIEWS.length] }),
  d: () => chooseTool("draw"),
  m: () => chooseTool("move"),
  t: clicks.theme,
  p: clicks.panel,
};
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  // AltGr, which many keyboards need for brackets, counts as Control and Alt together.
  const isShortcut = event.metaKey || (event.ctrlKey !== event.altKey && !/^[[\]{}]$/.test(key));
  if (key === "Escape") {
    if (isTyping(event)) target.blur();
    return send("pause");
  }
  if (!frame || isShortcut || isTyping(event)) return;
  if (key === " " && target.matches("button, summary")) return;
  if (key in ARROWS && !target.matches("input")) nudge(...ARROWS[key], event.shiftKey);
  else if (key.length === 1 && key.toLowerCase() in keys) keys[key.toLowerCase()]();
  else return;
  event.preventDefault();
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setTheme(prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", followSystem);
followSystem();
