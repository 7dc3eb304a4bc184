// Draws values against time into an <svg>. The style sheet gives each class its look.

const MARGIN = { top: 24, right: 14, bottom: 36, left: 48 };
const PIXELS_PER_TIME_TICK = 60;
const PIXELS_PER_VALUE_TICK = 32;
const NARROWEST_BAR = 1;

const tickLabel = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** An axis from 0 to a round number that is at least `highest`. */
export function linearAxis(unit, highest) {
  return (pixels, pixelsPerTick) => {
    const roughStep = highest / Math.max(2, Math.floor(pixels / pixelsPerTick));
    const power = 10 ** Math.floor(Math.log10(roughStep));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= roughStep);
    const steps = Math.ceil(highest / step);
    const ticks = Array.from({ length: steps + 1 }, (_, index) => index * step);
    return { unit, ticks, label: tickLabel, share: (value) => value / (steps * step) };
  };
}

/** An axis over whole powers of ten. A value below `lowest`, such as 0, is drawn at the bottom. */
export function logAxis(unit, lowest, highest) {
  const bottom = Math.floor(Math.log10(lowest));
  const powers = Math.max(1, Math.ceil(Math.log10(highest)) - bottom);
  return () => ({
    unit: `${unit}, log scale`,
    ticks: Array.from({ length: powers + 1 }, (_, index) => 10 ** (bottom + index)),
    label: (tick) => (tick === 10 ** bottom ? "≤" : "") + tickLabel(tick),
    share: (value) => Math.max(0, Math.log10(value) - bottom) / powers,
  });
}

export class Chart {
  #svg;
  #x;
  #y;
  #edges;

  /** Clears the <svg> and draws its axes. */
  constructor(svg, { description, seconds, axis }) {
    const { width, height } = svg.getBoundingClientRect();
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    const time = linearAxis("time (s)", seconds)(right - left, PIXELS_PER_TIME_TICK);
    const values = axis(bottom - top, PIXELS_PER_VALUE_TICK);
    this.#svg = svg;
    this.#edges = { left, right, top, bottom };
    this.#x = (second) => left + Math.min(1, time.share(second)) * (right - left);
    this.#y = (value) => bottom - values.share(value) * (bottom - top);

    svg.replaceChildren();
    svg.setAttribute("aria-label", description);
    for (const tick of values.ticks) {
      this.#path("grid", `M${left} ${this.#y(tick)}H${right}`);
      this.#text("end", left - 6, this.#y(tick) + 4, values.label(tick));
    }
    for (const tick of time.ticks) {
      this.#path("axis", `M${this.#x(tick)} ${bottom}v4`);
      this.#text("middle", this.#x(tick), bottom + 17, time.label(tick));
    }
    this.#path("axis", `M${left} ${bottom}H${right}`);
    this.#text("start", 0, 12, values.unit);
    this.#text("middle", (left + right) / 2, height - 3, time.unit);
  }

  /** Shades a period, unless it is empty. */
  period(label, from, to) {
    if (to <= from) return;
    const { top, bottom } = this.#edges;
    this.#path("period", `M${this.#x(from)} ${top}H${this.#x(to)}V${bottom}H${this.#x(from)}z`);
    this.#text("start", this.#x(from) + 3, top + 12, label).classList.add("label");
  }

  /** Draws a horizontal line. */
  level(value) {
    this.#path("level", `M${this.#edges.left} ${this.#y(value)}H${this.#edges.right}`);
  }

  /** Each bar is `{ from, to, low, high }`: its times, and the values at its two ends. */
  bars(className, bars) {
    const outline = ({ from, to, low, high }) => {
      const width = Math.max(NARROWEST_BAR, this.#x(to) - this.#x(from));
      return `M${this.#x(from)} ${this.#y(low)}V${this.#y(high)}h${width}V${this.#y(low)}z`;
    };
    this.#path(className, bars.map(outline).join(""));
  }

  /** Each point is `[second, value]`. A value of null leaves a gap. */
  line(className, points) {
    const segment = ([second, value], index) => {
      if (value === null) return "";
      const point = `${this.#x(second)} ${this.#y(value)}`;
      // A stroke of no length shows as a dot, so a value between two gaps is still seen.
      return index === 0 || points[index - 1][1] === null ? `M${point}h0` : `L${point}`;
    };
    this.#path(`line ${className}`, points.map(segment).join(""));
  }

  #path(className, outline) {
    this.#add("path", { class: className, d: outline });
  }

  #text(anchor, x, y, text) {
    return Object.assign(this.#add("text", { "text-anchor": anchor, x, y }), { textContent: text });
  }

  #add(tag, attributes) {
    const element = document.createElementNS(this.#svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return this.#svg.appendChild(element);
  }
}
