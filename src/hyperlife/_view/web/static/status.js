// What a frame says around the canvas: the readouts, the sliders and the chart.

import { $, element, press, setText } from "./dom.js";
import { send } from "./link.js";
import { selectionInWords } from "./selection.js";

const LONGEST_LARGE_NUMBER = 15;

const grouped = (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ",");
let speeds = [];

export function showSpeeds(offered) {
  speeds = offered;
  $("speed").max = speeds.length - 1;
}

export function showStatus(frame, isAnswered) {
  setText("name", frame.name || "Untitled");
  setText("about", [frame.universe, frame.about].filter(Boolean).join(" · "));
  $("about").title = $("about").textContent;
  $("edited").hidden = !frame.edited;
  setText("population-label", frame.background ? "Dead cells" : "Population");
  for (const id of ["generation", "population"]) {
    setText(id, grouped(frame[id]));
    $(id).classList.toggle("long", frame[id].length > LONGEST_LARGE_NUMBER);
  }
  $("play").classList.toggle("playing", frame.playing);
  setText("play-label", frame.playing ? "Pause" : "Play");
  setText("speed-value", `${grouped(String(frame.speed))}/s`);
  $("speed").ariaValueText = `${frame.speed} generations a second`;
  enable($("undo"), frame.canUndo, $("redo"));
  enable($("redo"), frame.canRedo, $("undo"));
  $("views").hidden = frame.dimensions < 3;
  $("follow").disabled = frame.view === "cubes";
  $("follow").ariaPressed = frame.following;
  press($("views").children, ({ view }) => view === frame.view);
  const where = frame.view === "cubes" && !frame.selection && "Draw in Layers or One layer";
  const remarks = [selectionInWords(frame), frame.shading, frame.remark, where];
  setText("caption", remarks.filter(Boolean).join(". "));
  showSliders(frame.sliders, isAnswered);
  showChart(frame.chart);
  if (!isAnswered) return;
  $("speed").value = speeds.indexOf(frame.speed);
  for (const list of [$("classics"), $("gallery")])
    if (list.value !== frame.name && !list.dataset.typing) list.value = "";
}

/** A button that is turned off hands the focus to its partner. */
function enable(button, isEnabled, partner) {
  if (!isEnabled && button === document.activeElement) {
    partner.disabled = false;
    partner.focus();
  }
  button.disabled = !isEnabled;
}

function showSliders(sliders, isAnswered) {
  const box = $("sliders");
  const axes = sliders.map(({ axis }) => axis).join();
  if (box.dataset.axes !== axes) {
    box.dataset.axes = axes;
    box.replaceChildren(...sliders.map(newSlider));
  }
  sliders.forEach(({ name, value, notch, notches }, index) => {
    const [text, , input] = box.children[index].children;
    text.textContent = input.ariaValueText = `${name} = ${value.replace("-", "−")}`;
    if (isAnswered) Object.assign(input, { max: notches - 1, value: notch });
  });
}

function newSlider({ axis, name }) {
  const input = element("input", { type: "range", min: 0, ariaLabel: name });
  input.addEventListener("input", () => send("slide", { axis, notch: input.valueAsNumber }));
  const [less, more] = [-1, 1].map((steps) => {
    const ariaLabel = `${steps < 0 ? "Previous" : "Next"} ${name}`;
    const button = element("button", { ariaLabel, title: ariaLabel });
    button.dataset.sign = steps < 0 ? "−" : "+";
    button.addEventListener("click", () => send("layer", { axis, steps }));
    return button;
  });
  return element("div", {}, element("span"), less, input, more);
}

function showChart({ points, first, last, peak, isWhole }) {
  const line = points.map(([x, y]) => `${(100 * x).toFixed(2)} ${(100 - 100 * y).toFixed(1)}`);
  $("chart-line").setAttribute("d", `M${line[0]}L${line.join("L")}`);
  $("chart-now").setAttribute("d", `M${line.at(-1)}h0`);
  $("chart-area").setAttribute("d", `M0 100L${line.join("L")}V100z`);
  setText("chart-peak", isWhole ? `peak ${peak}` : `sampled, up to ${peak}`);
  setText("chart-first", `generation ${first}`);
  setText("chart-last", last === first ? "" : last);
}
