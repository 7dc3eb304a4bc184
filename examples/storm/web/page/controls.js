// Keeps a form's controls and the page's address in step.
//
// The address is what counts. A range input would round or clamp a bad value without a word, so the
// server gets each value as it was written, and can refuse it.

// Browsers limit how often a page may change its address, and a dragged dial would exceed that.
const ADDRESS_INTERVAL_MS = 350;

const settings = new URLSearchParams(location.search);
let addressTimer = null;
let isAddressBehind = false;

/** Calls `onChange` with the form's settings as a query: once now, and after each change. */
export function connectControls(form, onChange) {
  const controls = [...form.querySelectorAll("[name]")];
  const defaults = new Map(controls.map((control) => [control, control.value]));
  const valueOf = (control) => settings.getAll(control.name).at(-1) ?? defaults.get(control);

  function update() {
    for (const control of controls) show(control, valueOf(control));
    onChange(new URLSearchParams(controls.map((control) => [control.name, valueOf(control)])));
  }

  form.addEventListener("input", ({ target }) => {
    settings.set(target.name, target.value);
    writeAddress();
    update();
  });
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const control of controls) settings.delete(control.name);
    writeAddress();
    update();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
}

function show(control, value) {
  control.value = value;
  if (control.type !== "range") return;
  const text = /^\d{1,9}$/.test(value) ? `${value} ${control.dataset.unit}`.trim() : "?";
  control.setAttribute("aria-valuetext", text);
  control.parentElement.querySelector("output").textContent = text;
}

function writeAddress() {
  isAddressBehind = addressTimer !== null;
  if (isAddressBehind) return;
  const address = new URL(location);
  address.search = settings;
  history.replaceState(null, "", address);
  addressTimer = setTimeout(() => {
    addressTimer = null;
    if (isAddressBehind) writeAddress();
  }, ADDRESS_INTERVAL_MS);
}
