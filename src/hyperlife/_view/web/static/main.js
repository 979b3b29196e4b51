// Joins the parts of the page to the socket.

import { closeCard, showCell } from "./card.js";
import { remember } from "./controls.js";
import { $ } from "./dom.js";
import { noticeSelection, showTool } from "./gestures.js";
import "./keys.js";
import { isAnswered, listen, send } from "./link.js";
import { showChoices } from "./loading.js";
import { awaitFrame, showEnd, showMessage, showWork, showWorking } from "./messages.js";
import { keepSpare, offerBackups, saveFile } from "./saving.js";
import { putOnClipboard, showSelection } from "./selection.js";
import { clearMessage, refuse, showSettings } from "./settings.js";
import { showFrame, shown, startStage } from "./stage.js";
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
  offerBackups(hello);
  startStage(hello);
});

// The session sends another frame for each that is painted, so a slow screen is never flooded.
listen("frame", (next) => {
  frame = next;
  if (unpainted++) return;
  requestAnimationFrame(() => {
    for (; unpainted; unpainted--) send("painted");
    const before = shown.frame;
    if (before && before.pattern !== frame.pattern) closeCard();
    remember(frame);
    showFrame(frame);
    showCell(frame.cell);
    noticeSelection(before?.selection, frame.selection);
    showSelection(frame);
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
    clearMessage();
    $("offer").hidden = true;
  }
  awaitFrame();
});
// A frame that came just before this must be painted first, or it would hide the text.
listen("working", ({ text }) => requestAnimationFrame(() => showWorking(text)));
listen("cell", ({ cell }) => showCell(cell));
listen("error", ({ text, about }) => {
  showMessage(text, true);
  refuse(about, text);
});
listen("notice", ({ text }) => showMessage(text, false));
// After the last frame, which is what the spare copy holds.
listen("closed", () => requestAnimationFrame(showEnd));
listen("file", saveFile);
listen("spare", keepSpare);
listen("copied", putOnClipboard);
$("reload").addEventListener("click", () => location.reload());
