// Joins the parts of the page to the socket.

import { showCell } from "./card.js";
import { remember } from "./controls.js";
import { $, element } from "./dom.js";
import { showTool } from "./gestures.js";
import "./keys.js";
import { isAnswered, isOpen, listen, send } from "./link.js";
import { showChoices } from "./loading.js";
import {
  awaitFrame,
  hideMessage,
  showEnd,
  showMessage,
  showWork,
  showWorking,
} from "./messages.js";
import { forgetRefusal, refuse, showSettings } from "./settings.js";
import { showFrame, startStage } from "./stage.js";
import { showStates } from "./states.js";
import { showSpeeds, showStatus } from "./status.js";

// These leave a message standing: whoever looks around has not yet put anything right.
const LOOKING = new Set(
  "resize view pan zoom fit follow layer slide open-layer speed pause".split(" "),
);

let frame = null;
let unpainted = 0;

listen("hello", (hello) => {
  showChoices(hello);
  showSpeeds(hello.speeds);
  startStage();
});

// The session sends another frame for each that is painted, so a slow screen is never flooded.
listen("frame", (next) => {
  frame = next;
  if (unpainted++) return;
  requestAnimationFrame(() => {
    if (!isOpen()) return;
    for (; unpainted; unpainted--) send("painted");
    remember(frame);
    showFrame(frame);
    showCell(frame.cell);
    showTool();
    showStates(frame);
    showStatus(frame, isAnswered(frame));
    // An older frame would undo what the user has just chosen.
    if (isAnswered(frame)) showSettings(frame);
    showWork(frame, isAnswered(frame));
  });
});

listen("asked", (action) => {
  document.body.ariaBusy = true;
  if (!LOOKING.has(action)) {
    hideMessage();
    forgetRefusal();
  }
  awaitFrame();
});
// A frame that came just before this must be painted first, or it would hide the text.
listen("working", ({ text }) => requestAnimationFrame(() => showWorking(text)));
listen("cell", ({ cell }) => showCell(cell));
listen("error", ({ text, about }) => {
  showMessage(text, true);
  refuse(about);
});
listen("notice", ({ text }) => showMessage(text, false));
listen("closed", showEnd);
listen("file", ({ name, body }) => {
  const address = URL.createObjectURL(new Blob([body]));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
});
$("reload").addEventListener("click", () => location.reload());
