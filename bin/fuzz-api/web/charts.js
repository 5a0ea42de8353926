// A campaign's samples against its run time, drawn by Chart.js.

import { h, patch } from "./dom.js";
import { DAY, HOUR, MINUTE, count, duration, rate, short } from "./format.js";
import { code, empty } from "./widgets.js";

/** @typedef {{ label: string, samples: Sample[] }} Line */
/** @typedef {{ title: string, key: keyof Sample, format(value: number): string, level: boolean }} Measure */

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

/** @param {Page} page @param {Measure} measure */
function chart(page, measure) {
  const canvas = h("canvas", { role: "img" });
  const blank = h("p", { class: "quiet" }, "The engine has not reported this.");
  const element = h("figure", {}, h("figcaption", {}, measure.title), h("div", { class: "plot" }, canvas, blank));
  /** @type {Chart | undefined} */
  let drawing;
  page.signal.addEventListener("abort", () => drawing?.destroy());

  /** @param {Line[]} lines */
  function draw(lines) {
    const drawn = lines.map(({ label, samples }) => ({
      label,
      data: samples.map((sample) => ({ x: sample.run_seconds, y: sample[measure.key] })).filter(({ y }) => y !== null),
    }));
    const summaries = drawn.flatMap(({ label, data }) => {
      const first = data[0]?.y ?? null, last = data.at(-1)?.y ?? null;
      return first === null || last === null ? [] : [`${label} from ${measure.format(first)} to ${measure.format(last)}`];
    });
    canvas.setAttribute("aria-label", `${measure.title}: ${summaries.join("; ")}`);
    blank.hidden = summaries.length > 0;
    element.classList.toggle("blank", !blank.hidden);
    if (!blank.hidden || !globalThis.Chart) return;

    drawing ??= new globalThis.Chart(canvas, { type: "line" });
    drawing.options = options(measure, Math.max(...lines.map(({ samples }) => samples.at(-1)?.run_seconds ?? 0)), lines.length > 1);
    drawing.data.datasets = drawn.map((line, i) => {
      const earlier = i < drawn.length - 1, ink = colour(earlier ? "other" : "link");
      return {
        ...line, stepped: measure.level, borderColor: ink, backgroundColor: ink, borderWidth: 2, clip: 4,
        borderDash: earlier ? [5, 3] : [], pointRadius: line.data.length < 20 ? 2 : 0,
      };
    });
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
