// Turns the answer for each scenario into its charts.

import { Chart, linearAxis, logAxis } from "./chart.js";

/** One chart for each strategy. They share their axes, so that they can be compared by eye. */
export function drawBurst(figures, { runs, capacity, outage, slot }) {
  const seconds = Math.max(...runs.map((run) => run.load.at(-1)[0])) + slot;
  const highest = runs.flatMap((run) => run.load).reduce((most, [, rate]) => Math.max(most, rate), capacity);
  const axis = logAxis("requests/s", Math.min(capacity, 1 / slot) / 2, highest);

  runs.forEach((run, index) => {
    figures[index].querySelector("figcaption").textContent = run.name;
    const description = `Load against capacity over time, with ${run.name}`;
    const chart = new Chart(figures[index].querySelector("svg"), { description, seconds, axis });
    chart.bars("rejected", run.load.map(([from, sent, served]) => ({ from, to: from + slot, low: served, high: sent })));
    // Last, since bars that are narrower than a pixel overlap.
    chart.bars("served", run.load.map(([from, , served]) => ({ from, to: from + slot, low: 0, high: served })));
    chart.period("outage", 0, outage);
    chart.level(capacity);
  });
}

/** One chart for each measure, with a line for each client. */
export function drawOverload(figures, { runs, capacity, stall }) {
  const highest = (measure) => Math.max(...runs.flatMap((run) => run.seconds.map((second) => second[measure])));
  const measures = [
    { measure: "goodput", axis: linearAxis("calls/s", Math.max(capacity, highest("goodput"))), level: capacity },
    { measure: "latency", axis: logAxis("seconds", 0.01, highest("latency")) },
    { measure: "limit", axis: linearAxis("attempts at once", Math.max(10, highest("limit"))) },
    { measure: "queued", axis: logAxis("requests waiting", 1, highest("queued")) },
  ];

  measures.forEach(({ measure, axis, level }, index) => {
    const description = `${figures[index].querySelector("figcaption").textContent}, over time`;
    const seconds = runs[0].seconds.length;
    const chart = new Chart(figures[index].querySelector("svg"), { description, seconds, axis });
    const [plain, guarded] = runs.map((run) => run.seconds.map((second, start) => [start + 0.5, second[measure]]));
    chart.period("stall", ...stall);
    if (level) chart.level(level);
    chart.line("guarded", guarded);
    chart.line("plain", plain);
  });
}
