// Keeps a form's controls and the page's address in step.
//
// The address is what counts. A range input would round or clamp a bad value without a word, so the
// server gets each value as it was written, and can refuse it.

import { readSetting, writeSetting } from "./address.js";

/** Calls `onChange` with the form's settings as a query: once now, and after each change. */
export function connectControls(form, onChange) {
  const controls = [...form.querySelectorAll("[name]")];
  const defaults = new Map(controls.map((control) => [control, control.value]));
  const valueOf = (control) => withoutSeparators(readSetting(control.name) ?? defaults.get(control));
  let shownQuery = null;

  // The value of the dial that is being pushed, from before the drag or the typing began.
  let pushedFrom = null;

  function update() {
    for (const control of controls) show(control, valueOf(control));
    const query = `${new URLSearchParams(controls.map((control) => [control.name, valueOf(control)]))}`;
    if (query !== shownQuery) onChange(query);
    shownQuery = query;
  }

  function set(control, value) {
    writeSetting(control.name, value);
    const { base, cap } = form.elements;
    const other = control === base ? cap : control === cap ? base : null;
    // A backoff's base cannot be above its cap, so one pushes the other, which follows it back.
    if (other && isInRange(control, value)) {
      pushedFrom ??= valueOf(other);
      const isInTheWay = control === base ? Number(value) > Number(pushedFrom) : Number(value) < Number(pushedFrom);
      const otherValue = isInTheWay ? value : pushedFrom;
      if (otherValue !== valueOf(other)) writeSetting(other.name, otherValue);
    }
    update();
  }

  for (const control of controls) {
    const box = boxOf(control);
    control.addEventListener("input", () => set(control, control.value));
    // Half a number is often out of range, so a bad one is refused only once the box is left.
    box?.addEventListener("input", () => {
      const typed = withoutSeparators(box.value);
      if (isInRange(control, typed)) set(control, typed);
    });
    box?.addEventListener("change", () => set(control, withoutSeparators(box.value)));
  }
  for (const type of ["change", "focusout"]) form.addEventListener(type, () => (pushedFrom = null));
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const control of controls) writeSetting(control.name, undefined);
    update();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
}

const isInRange = (control, value) =>
  /^\d+$/.test(value) && Number(value) >= Number(control.min) && Number(value) <= Number(control.max);

/** Reads "1,500" and "1 500". It leaves "1,5" alone, which may be a decimal. */
function withoutSeparators(text) {
  const trimmed = text.trim();
  return /^\d{1,3}([,\s_]\d{3})+$/.test(trimmed) ? trimmed.replace(/\D/g, "") : trimmed;
}

/** Where a dial's number can be typed. */
const boxOf = (control) => document.getElementById(`${control.id}-typed`);

function show(control, value) {
  control.value = value;
  if (control.type !== "range") return;
  control.setAttribute("aria-valuetext", `${value} ${control.dataset.unit}`.trim());
  const box = boxOf(control);
  if (withoutSeparators(box.value) !== value) box.value = value;
}
