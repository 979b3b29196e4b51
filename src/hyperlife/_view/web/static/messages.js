// What floats over the cells: errors, notices, work in progress and the connection's end.

import { $, setText } from "./dom.js";
import { isOpen } from "./link.js";

const MILLISECONDS_BEFORE_SPINNER = 400;
const MILLISECONDS_OF_SILENCE = 1200;

let silence = null;
let busySince = null;

export function showWork(frame, isAnswered) {
  const isJumping = frame.goal !== null;
  document.body.ariaBusy = isJumping || frame.reversing || !isAnswered;
  busySince = isJumping ? (busySince ?? performance.now()) : null;
  stopWaiting();
  if (frame.reversing) return showWorking("Looking for a predecessor…", true);
  if (isJumping && performance.now() - busySince > MILLISECONDS_BEFORE_SPINNER)
    showWorking(`Going to generation ${frame.goal}…`, true);
  else $("working").hidden = true;
  if (isJumping || !isAnswered || frame.playing) awaitFrame(frame.playing ? 1000 / frame.speed : 0);
}

/** Own up to a long silence, such as one slow generation. */
export function awaitFrame(milliseconds = 0) {
  const ownUp = () => $("working").hidden && showWorking("Working…");
  silence ??= setTimeout(ownUp, milliseconds + MILLISECONDS_OF_SILENCE);
}

/** Until the next frame. A jump or a search can be cancelled: a compile or a load runs to its end. */
export function showWorking(text, canCancel = false) {
  if (!isOpen()) return;
  stopWaiting();
  setText("working-text", text);
  $("cancel").hidden = !canCancel;
  $("working").hidden = false;
}

function stopWaiting() {
  clearTimeout(silence);
  silence = null;
}

export function showMessage(text, isTrouble) {
  setText("message-text", text);
  $("message").classList.toggle("trouble", isTrouble);
  $("message").hidden = false;
}

export function hideMessage() {
  $("message").hidden = true;
}

/** For good: the page can only save what it shows. */
export function showEnd() {
  stopWaiting();
  hideMessage();
  $("working").hidden = $("offer").hidden = true;
  $("ended").hidden = false;
  $("stage").inert = true;
  document.body.classList.add("ended");
  document.body.ariaBusy = false;
  for (const control of document.querySelectorAll("button, input, select, textarea"))
    control.disabled = !control.matches("#save, #download, #reload, #theme, #panel");
}
