// A campaign's samples against its run time, drawn by Chart.js.

import { h, patch } from "./dom.js";
import { EDGES_CAVEATS } from "./figures.js";
import { DAY, HOUR, MINUTE, count, duration, rate, short } from "./format.js";
import { code, empty } from "./widgets.js";

/** @typedef {{ label: string, samples: Sample[] }} Line */
/** @typedef {{ title: string, key: Exclude<keyof Sample, "edges_caveat">, format(value: number): string, level: boolean }} Measure */

/**
 * A level holds until the next sample, and its axis need not start at 0.
 * @type {Measure[]}
 */
const MEASURES = [
  { title: "Edges covered", key: "coverage_edges", format: count, level: true },
  { title: "Executions a second", key: "exec_per_second", format: rate, level: false },
  { title: "Inputs in the corpus", key: "corpus_inputs", format: count, level: true },
];
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, ...[1, 2, 5, 10, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR), ...[1, 2, 7, 14, 30, 90].map((n) => n * DAY)];

/** @param {string} name of style.css */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * @param {Measure} measure
 * @param {number} seconds the longest run
 * @param {boolean} legend
 */
function options({ format, level }, seconds, legend) {
  const color = colour("quiet"), grid = { color: colour("line"), borderColor: colour("line"), tickLength: 5 };
  const step = TICK_SECONDS.find((candidate) => seconds / candidate < 5) ?? seconds;
  return {
    animation: false,
    maintainAspectRatio: false,
    color,
    interaction: { mode: "nearest", axis: legend ? "xy" : "x", intersect: false },
    scales: {
      x: {
        type: "linear", min: 0, max: Math.max(seconds, 1), grid,
        afterBuildTicks(/** @type {{ ticks: object[] }} */ axis) {
          axis.ticks = Array.from({ length: seconds / step + 1 }, (_, i) => ({ value: i * step }));
        },
        ticks: { color, maxRotation: 0, callback: (/** @type {number} */ x) => duration(x) },
      },
      y: {
        beginAtZero: !level, grid,
        ticks: { color, maxTicksLimit: 5, precision: level ? 0 : undefined, callback: (/** @type {number} */ y) => (level ? count : short)(y) },
      },
    },
    plugins: {
      legend: { display: legend, align: "end", labels: { boxHeight: 0, boxWidth: 20 } },
      tooltip: {
        displayColors: legend,
        callbacks: {
          title: (/** @type {{ raw: ChartPoint }[]} */ [item]) => `After ${duration(item?.raw.x ?? null)}`,
          label: (/** @type {{ raw: { y: number } }} */ item) => format(item.raw.y),
        },
      },
    },
  };
}

/** @param {Measure} measure @param {Sample} sample */
const caveatOf = ({ key }, sample) => (key === "coverage_edges" ? sample.edges_caveat : null);

/**
 * The points of the samples that have that caveat, or none. A sample with another one leaves a gap in the line.
 * @param {Measure} measure @param {Sample[]} samples @param {EdgesCaveat | null} caveat
 */
function points(measure, samples, caveat) {
  return samples.filter((sample) => sample[measure.key] !== null || caveatOf(measure, sample) !== null)
    .map((sample) => ({ x: sample.run_seconds, y: caveatOf(measure, sample) === caveat ? sample[measure.key] : null }));
}

/**
 * What to draw: a curve for each campaign, and one more for counts that may be inflated.
 * @param {Measure} measure @param {Line[]} lines
 */
function curves(measure, lines) {
  return lines.flatMap(({ label, samples }, i) => {
    const earlier = i < lines.length - 1;
    const sound = { label, data: points(measure, samples, null), ink: earlier ? "other" : "link", borderDash: earlier ? [5, 3] : [] };
    const data = points(measure, samples, "may_be_inflated");
    return data.some(({ y }) => y !== null) ? [sound, { label: `${label} (may be too high)`, data, ink: "quiet", borderDash: [2, 3] }] : [sound];
  });
}

/** @param {Page} page @param {Measure} measure */
function chart(page, measure) {
  const canvas = h("canvas", { role: "img" });
  const blank = h("p", { class: "quiet" }, "The engine has not reported this.");
  const note = h("small", { class: "quiet" });
  const element = h("figure", {}, h("figcaption", {}, measure.title), h("div", { class: "plot" }, canvas, blank), note);
  /** @type {Chart | undefined} */
  let drawing;
  page.signal.addEventListener("abort", () => drawing?.destroy());

  /** @param {Line[]} lines */
  function draw(lines) {
    const drawn = curves(measure, lines);
    const summaries = drawn.flatMap(({ label, data }) => {
      const known = data.filter(({ y }) => y !== null), first = known[0]?.y ?? null, last = known.at(-1)?.y ?? null;
      return first === null || last === null ? [] : [`${label} from ${measure.format(first)} to ${measure.format(last)}`];
    });
    canvas.setAttribute("aria-label", `${measure.title}: ${summaries.join("; ")}`);
    const caveats = new Set(lines.flatMap(({ samples }) => samples.map((sample) => caveatOf(measure, sample))));
    note.textContent = [caveats.has("may_be_inflated") && `Dotted: ${EDGES_CAVEATS.may_be_inflated}.`,
      caveats.has("uncounted") && `No line where ${EDGES_CAVEATS.uncounted}.`].filter(Boolean).join(" ");
    blank.hidden = summaries.length > 0;
    element.classList.toggle("blank", !blank.hidden);
    if (!blank.hidden || !globalThis.Chart) return;

    drawing ??= new globalThis.Chart(canvas, { type: "line" });
    drawing.options = options(measure, Math.max(...lines.map(({ samples }) => samples.at(-1)?.run_seconds ?? 0)), drawn.length > 1);
    drawing.data.datasets = drawn.map(({ ink, ...curve }) => ({
      ...curve, stepped: measure.level, borderColor: colour(ink), backgroundColor: colour(ink), borderWidth: 2, clip: 4,
      pointRadius: curve.data.filter(({ y }) => y !== null).length < 20 ? 2 : 0,
    }));
    drawing.update();
  }
  return { element, draw };
}

/** @param {Page} page @returns {{ element: HTMLElement, draw(lines: Line[]): void }} */
export function charts(page) {
  const element = h("div", { class: "charts" });
  if (!globalThis.Chart) {
    patch(element, empty("Charts need Chart.js. Install ", code("libjs-chart.js"), " on the host, and reload this page."));
    return { element, draw() {} };
  }
  const all = MEASURES.map((measure) => chart(page, measure));
  /** @type {Line[]} */
  let shown = [];
  const redraw = () => all.forEach(({ draw }) => draw(shown));
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.addEventListener("change", redraw, { signal: page.signal });
  element.append(...all.map((one) => one.element));
  return {
    element,
    draw(lines) {
      if (JSON.stringify(lines) === JSON.stringify(shown)) return;
      shown = lines;
      redraw();
    },
  };
}
