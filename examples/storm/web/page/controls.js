// Keeps a form's controls and the page's address in step.
//
// The address is what counts. A range input would round or clamp a bad value without a word, so the
// server gets each value as it was written, and can refuse it.

import { onNavigation, readSetting, writeSetting } from "./address.js";

/** Calls `onChange` with the form's settings as a query: once now, and after each change. */
export function connectControls(form, onChange) {
  const controls = [...form.querySelectorAll("[name]")];
  const defaults = new Map(controls.map((control) => [control, control.value]));
  const valueOf = (control) => readSetting(control.name) ?? defaults.get(control);
  let shownQuery = null;

  function update() {
    for (const control of controls) show(control, valueOf(control));
    shownQuery = currentQuery();
    onChange(shownQuery);
  }

  const currentQuery = () => `${new URLSearchParams(controls.map((control) => [control.name, valueOf(control)]))}`;

  function set(control, value) {
    writeSetting(control.name, value);
    const { base, cap } = form.elements;
    const other = control === base ? cap : control === cap ? base : null;
    const isInRange = Number(value) >= Number(control.min) && Number(value) <= Number(control.max);
    // A backoff's base cannot be above its cap, so one pushes the other.
    if (other && isInRange && Number(valueOf(base)) > Number(valueOf(cap))) writeSetting(other.name, value);
    update();
  }

  for (const control of controls) {
    control.addEventListener("input", () => set(control, control.value));
    boxOf(control)?.addEventListener("change", ({ target }) => set(control, target.value.trim()));
  }
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const control of controls) writeSetting(control.name, undefined);
    update();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  onNavigation(() => currentQuery() === shownQuery || update());
  update();
}

/** Where a dial's number can be typed. */
const boxOf = (control) => document.getElementById(`${control.id}-typed`);

function show(control, value) {
  control.value = value;
  if (control.type !== "range") return;
  control.setAttribute("aria-valuetext", `${value} ${control.dataset.unit}`.trim());
  boxOf(control).value = value;
}
