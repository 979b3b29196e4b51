// Everything around the canvas that a frame fills in, and the messages that float over it.

import { $, press, setText } from "./dom.js";
import { send } from "./link.js";

const LONGEST_LARGE_NUMBER = 15;
const MILLISECONDS_BEFORE_SPINNER = 400;
const MILLISECONDS_OF_SILENCE = 1200;

const grouped = (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ",");
let speeds = [];
let silence = null;
let busySince = null;

export function showChoices(hello) {
  speeds = hello.speeds;
  $("speed").max = speeds.length - 1;
  for (const { name, description } of hello.classics) {
    $("classics").add(Object.assign(new Option(name, name), { title: description }));
  }
}

export function showStatus(frame, isAnswered) {
  setText("name", frame.name || "hyperlife");
  setText(
    "about",
    [`${frame.rule} in ${frame.dimensions}-D`, frame.about].filter(Boolean).join(" · "),
  );
  for (const id of ["generation", "population"]) {
    setText(id, grouped(frame[id]));
    $(id).classList.toggle("long", frame[id].length > LONGEST_LARGE_NUMBER);
  }
  $("play").classList.toggle("playing", frame.playing);
  setText("play-label", frame.playing ? "Pause" : "Play");
  setText("speed-value", `${grouped(String(frame.speed))}/s`);
  $("speed").ariaValueText = `${frame.speed} generations a second`;
  $("views").hidden = frame.dimensions < 3;
  $("tools").hidden = $("follow").hidden = frame.view === "cubes";
  $("follow").ariaPressed = frame.following;
  press($("views").children, ({ view }) => view === frame.view);
  press(
    $("usual-dimensions").children,
    ({ dimensions }) => dimensions === String(frame.dimensions),
  );
  setText("caption", [frame.shading, frame.remark].filter(Boolean).join(". "));
  showSliders(frame.sliders, isAnswered);
  showChart(frame.chart);
  // An older frame would undo what the user has just chosen.
  if (isAnswered) {
    $("speed").value = speeds.indexOf(frame.speed);
    if ($("classics").value !== frame.name) $("classics").value = "";
    const settings = {
      dimensions: frame.dimensions,
      rule: frame.rule,
      edges: frame.edges,
      size: frame.board,
    };
    for (const [id, value] of Object.entries(settings)) {
      if (!$(id).dataset.typing && $(id).value !== String(value)) $(id).value = value;
    }
  }
  showWork(frame, isAnswered);
}

function showSliders(sliders, isAnswered) {
  const box = $("sliders");
  const axes = sliders.map(({ axis }) => axis).join();
  if (box.dataset.axes !== axes) {
    box.dataset.axes = axes;
    box.replaceChildren(...sliders.map(newSlider));
  }
  sliders.forEach(({ name, value, notch, notches }, index) => {
    const [text, input] = box.children[index].children;
    text.textContent = input.ariaValueText = `${name} = ${value.replace("-", "−")}`;
    if (isAnswered) Object.assign(input, { max: notches - 1, value: notch });
  });
}

function newSlider({ axis, name }) {
  const input = Object.assign(document.createElement("input"), {
    type: "range",
    min: 0,
    ariaLabel: name,
  });
  input.addEventListener("input", () => send("slide", { axis, notch: input.valueAsNumber }));
  const label = document.createElement("label");
  label.append(document.createElement("span"), input);
  return label;
}

function showChart({ points, first, last, peak }) {
  const line = points.map(([x, y]) => `${(100 * x).toFixed(2)} ${(100 - 100 * y).toFixed(1)}`);
  $("chart-line").setAttribute("d", `M${line[0]}L${line.join("L")}`);
  $("chart-now").setAttribute("d", `M${line.at(-1)}h0`);
  $("chart-area").setAttribute("d", `M0 100L${line.join("L")}V100z`);
  setText("chart-peak", `peak ${peak}`);
  setText("chart-first", `generation ${first}`);
  setText("chart-last", last === first ? "" : last);
}

function showWork(frame, isAnswered) {
  const isBusy = frame.goal !== null || !isAnswered;
  document.body.ariaBusy = isBusy;
  busySince = frame.goal === null ? null : (busySince ?? performance.now());
  const isLong = busySince !== null && performance.now() - busySince > MILLISECONDS_BEFORE_SPINNER;
  setText("working-text", frame.goal === null ? "" : `Going to generation ${frame.goal}…`);
  $("working").hidden = !isLong;
  stopWaiting();
  if (isBusy || frame.playing) awaitFrame(frame.playing ? 1000 / frame.speed : 0);
}

/** Own up to a long silence, such as one slow generation. */
export function awaitFrame(milliseconds = 0) {
  const ownUp = () => $("working").hidden && showWorking("Working…");
  silence ??= setTimeout(ownUp, milliseconds + MILLISECONDS_OF_SILENCE);
}

/** Until the next frame. */
export function showWorking(text) {
  stopWaiting();
  setText("working-text", text);
  $("working").hidden = false;
}

export function stopWaiting() {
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
