// Connects each scenario's controls to the server, and shows the answers.

import { connectControls } from "./controls.js";
import { drawBurst, drawOverload } from "./pictures.js";
import { newestOnly } from "./requests.js";

const COPIED_SHOWN_MS = 1500;

startScenario(document.getElementById("burst"), drawBurst);
startScenario(document.getElementById("overload"), drawOverload);

function startScenario(section, draw) {
  const result = section.querySelector(".result");
  const figures = [...section.querySelectorAll("figure")];
  let shown = null;
  let isFirstAnswer = true;
  let running = null;

  // While a run is under way, the code on the page belongs to other settings than the dials.
  async function hasCurrentCode() {
    await running.promise;
    return section.querySelector(".refusal").hidden;
  }
  for (const snippet of section.querySelectorAll(".snippet")) connectCopyButton(snippet, hasCurrentCode);

  const request = newestOnly({
    onBusy(isBusy) {
      result.setAttribute("aria-busy", isBusy);
      if (isBusy) {
        running = Promise.withResolvers();
        return;
      }
      running.resolve();
      const isRefused = !section.querySelector(".refusal").hidden;
      for (const button of section.querySelectorAll(".snippet button")) button.disabled = isRefused;
    },
    onAnswer(answer) {
      showRefusal(section, answer);
      if (!answer.error) {
        shown = answer;
        showText(section, answer);
        draw(figures, answer);
      }
      // Either scenario's first answer can move a refusal of the address out of view.
      if (isFirstAnswer) document.querySelector("section .refusal:not([hidden])")?.scrollIntoView({ block: "center" });
      isFirstAnswer = false;
    },
  });
  connectControls(section.querySelector("form"), (query) => request(`${section.id}?${query}`));

  // Charts are drawn in pixels, so that their labels stay legible at any width.
  new ResizeObserver(() => shown && draw(figures, shown)).observe(figures[0].querySelector("svg"));
}

// Here and below, text goes in through textContent, so nothing from the address can become markup.
function showRefusal(section, { error, dials = [] }) {
  const refusal = section.querySelector(".refusal");
  refusal.hidden = !error;
  refusal.textContent = error ?? "";
  for (const control of section.querySelectorAll("[name]")) {
    control.setAttribute("aria-invalid", dials.includes(control.name));
  }
}

function showText(section, { sentence, runs, command }) {
  section.querySelector(".sentence").textContent = sentence;
  section.querySelector("tbody").replaceChildren(...runs.map(tableRow));
  const snippets = [
    ...runs.map((run) => [`The code for ${run.name}`, run.code]),
    ["The same figures in a terminal", command],
  ];
  section.querySelectorAll(".snippet").forEach((snippet, index) => {
    const [title, code] = snippets[index];
    snippet.querySelector("h3").textContent = title;
    snippet.querySelector("button").title = `Copy: ${title}`;
    snippet.querySelector("code").replaceChildren(...unbrokenWords(code));
  });
}

// Left to itself, a browser breaks a line between the hyphens of a flag.
function unbrokenWords(code) {
  const word = (textContent) => Object.assign(document.createElement("span"), { className: "word", textContent });
  return code.split(/(\s+)/).map((part) => (part.trim() ? word(part) : part));
}

function tableRow({ name, figures }) {
  const row = document.createElement("tr");
  row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: name }));
  for (const figure of figures) row.insertCell().textContent = figure;
  return row;
}

function connectCopyButton(snippet, hasCurrentCode) {
  const button = snippet.querySelector("button");
  const code = snippet.querySelector("code");
  button.addEventListener("click", async () => {
    if (!(await hasCurrentCode())) return;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // The browser may withhold the clipboard. The reader can still copy a selection.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), COPIED_SHOWN_MS);
  });
}
