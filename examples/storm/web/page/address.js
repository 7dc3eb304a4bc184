// The settings in the page's address.

// Browsers limit how often a page may change its address, and a dragged dial would exceed that.
const INTERVAL_MS = 350;

const settings = new URLSearchParams(location.search);
let timer = null;
let isBehind = false;

export const readSetting = (name) => settings.getAll(name).at(-1);

/** An `undefined` value removes the setting. */
export function writeSetting(name, value) {
  if (value === undefined) settings.delete(name);
  else settings.set(name, value);
  isBehind = true;
  if (timer === null) catchUp();
}

function catchUp() {
  clearTimeout(timer);
  timer = isBehind ? setTimeout(catchUp, INTERVAL_MS) : null;
  if (!isBehind) return;
  isBehind = false;
  const address = new URL(location);
  address.search = settings;
  history.replaceState(null, "", address);
}

// Within the page, Back and Forward only move between its sections, so the dials stay.
addEventListener("popstate", () => {
  isBehind = true;
  catchUp();
});

// The end of a gesture may be followed by a reload or a link, so the address must not lag then.
// A held key makes a `change` for each step, and has not ended.
let isKeyHeld = false;
for (const type of ["keydown", "keyup", "pointerup", "change", "reset"]) {
  addEventListener(type, (event) => {
    isKeyHeld = event.repeat ?? (isKeyHeld && type === "change");
    if (isBehind && !isKeyHeld) catchUp();
  });
}
