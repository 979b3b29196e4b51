// The socket to this tab's session. Each message is one line of JSON, then any bytes.

import { remembered } from "./dom.js";

const NEWLINE = 10;
// These change nothing, so no frame comes back to answer them.
const UNANSWERED = new Set(["painted", "point"]);

// The server keeps what a tab last showed under its ticket, so a reload carries on from there.
const query = new URLSearchParams(location.search);
query.set("resume", remembered("sessionStorage", "ticket") ?? "");
const socket = new WebSocket(`ws://${location.host}/socket?${query}`);
socket.binaryType = "arraybuffer";
const encoder = new TextEncoder();
const decoder = new TextDecoder();
const listeners = new Map();
let asked = 0;

export const listen = (kind, listener) => listeners.set(kind, listener);

/** Whether a frame shows the result of everything that has been sent. */
export const isAnswered = (frame) => frame.handled >= asked;

export const isOpen = () => socket.readyState === WebSocket.OPEN;

export function send(action, fields = {}, body = new Uint8Array()) {
  if (!isOpen()) return;
  const line = encoder.encode(`${JSON.stringify({ do: action, ...fields })}\n`);
  const message = new Uint8Array(line.length + body.length);
  message.set(line);
  message.set(body, line.length);
  socket.send(message);
  if (!UNANSWERED.has(action)) {
    asked += 1;
    listeners.get("asked")(action);
  }
}

socket.addEventListener("message", ({ data }) => {
  const bytes = new Uint8Array(data);
  const end = bytes.indexOf(NEWLINE);
  const header = JSON.parse(decoder.decode(bytes.subarray(0, end)));
  if (header.ticket) remembered("sessionStorage", "ticket", header.ticket);
  listeners.get(header.is)({ ...header, body: bytes.subarray(end + 1) });
});
socket.addEventListener("close", () => listeners.get("closed")());
