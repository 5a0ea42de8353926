// A target's measured edges against the date, over its campaigns, with a line for each build.

import { partOf } from "./coverage-links.js";
import { h, patch } from "./dom.js";
import { DAY, MINUTE, UNKNOWN, count, date } from "./format.js";
import { campaignLink, code, quiet, section, table } from "./widgets.js";

const BUILDS_SHOWN = 10, TICKS = 4;
const DAY_LABEL = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const HOUR_LABEL = new Intl.DateTimeFormat(undefined, { weekday: "short", hour: "numeric", minute: "numeric" });
const SECOND_LABEL = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** @typedef {{ first: CoveragePoint, last: CoveragePoint, points: CoveragePoint[] }} Stretch the measurements of one build */

/** @param {CoveragePoint[]} points */
function stretchesOf(points) {
  /** @type {Stretch[]} */
  const stretches = [];
  for (const point of points) {
    const open = stretches.at(-1);
    if (!open || point.build_changed) stretches.push({ first: point, last: point, points: [point] });
    else open.points.push((open.last = point));
  }
  return stretches;
}

/** @param {string} name of style.css */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {number} from @param {number} to milliseconds */
function options(from, to) {
  const color = colour("quiet"), grid = { color: colour("line"), borderColor: colour("line"), tickLength: 5 };
  const step = (to - from) / 1000 / TICKS, label = step < MINUTE ? SECOND_LABEL : step < DAY ? HOUR_LABEL : DAY_LABEL;
  /** @typedef {{ raw: CoveragePoint }} Item */
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", intersect: false },
    scales: {
      x: {
        type: "linear", min: from, max: to, grid,
        afterBuildTicks(/** @type {{ ticks: object[] }} */ axis) {
          axis.ticks = Array.from({ length: TICKS + 1 }, (_, i) => ({ value: from + (i * (to - from)) / TICKS }));
        },
        ticks: { color, maxRotation: 0, callback: (/** @type {number} */ x) => label.format(x) },
      },
      y: { grid, grace: "10%", ticks: { color, maxTicksLimit: 5, precision: 0, callback: count } },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        displayColors: false,
        callbacks: {
          title: (/** @type {Item[]} */ [item]) => date(item?.raw.time ?? null),
          label: (/** @type {Item} */ { raw }) =>
            `${partOf(raw.measured_edges, raw.total_edges)} edges, campaign ${raw.campaign_id}${raw.build_changed ? ", a new build" : ""}`,
        },
      },
    },
  };
}

/** @param {Stretch} stretch */
function dataset({ points }) {
  const ink = colour("link");
  return {
    data: points.map((point) => ({ ...point, x: Date.parse(point.time), y: point.measured_edges })),
    stepped: true, borderColor: ink, backgroundColor: ink, borderWidth: 2, clip: 8,
    pointStyle: points.map(({ build_changed }) => (build_changed ? "triangle" : "circle")),
    pointRadius: points.map(({ build_changed }) => (build_changed ? 7 : points.length < 20 ? 2 : 0)),
  };
}

/** @type {Column<Stretch>[]} */
const COLUMNS = [
  {
    title: "Build", style: "name",
    cell({ points }) {
      const { revision, digest } = points.find((point) => point.digest) ?? {};
      return digest ? code((revision ?? digest).replace(/^sha256:/, "").slice(0, 8)) : UNKNOWN;
    },
  },
  { title: "First measured", style: "date", cell: ({ first }) => [date(first.time), " ", campaignLink(first.campaign_id)] },
  { title: "Last measured", style: "date", cell: ({ last }) => [date(last.time), " ", campaignLink(last.campaign_id)] },
  { title: "Edges at first", style: "number", cell: ({ first }) => partOf(first.measured_edges, first.total_edges) },
  { title: "Edges at last", style: "number", cell: ({ last }) => partOf(last.measured_edges, last.total_edges) },
];

/** @param {Page} page */
export function coverageHistory(page) {
  const canvas = h("canvas", { role: "img" });
  const [plot, builds] = [h("div", { class: "plot" }, canvas), h("div")];
  const element = section("Coverage over days", null, plot, builds);
  /** @type {Chart | undefined} */
  let drawing;
  /** @type {CoveragePoint[]} */
  let shown = [];

  function draw() {
    const stretches = stretchesOf(shown), [first] = shown, last = shown.at(-1);
    element.hidden = shown.length === 0;
    patch(builds,
      stretches.length > 1 && h("p", {}, quiet("A triangle marks where the build changed. Each build has edges of its own, so counts across it do not compare.",
        stretches.length > BUILDS_SHOWN && ` These are the last ${BUILDS_SHOWN} of ${count(stretches.length)} builds.`)),
      table(COLUMNS, stretches.slice(-BUILDS_SHOWN).reverse(), (stretch) => stretch.first.time));
    plot.hidden = first === last || !globalThis.Chart;
    if (!first || !last || plot.hidden || !globalThis.Chart) return;

    canvas.setAttribute("aria-label",
      `Edges measured: from ${count(first.measured_edges)} on ${date(first.time)} to ${count(last.measured_edges)} on ${date(last.time)}`);
    drawing ??= new globalThis.Chart(canvas, { type: "line" });
    drawing.options = options(Date.parse(first.time), Date.parse(last.time));
    drawing.data.datasets = stretches.map(dataset);
    drawing.update();
  }
  page.signal.addEventListener("abort", () => drawing?.destroy());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw, { signal: page.signal });

  return {
    element,
    /** @param {CoveragePoint[]} points oldest first */
    show(points) {
      shown = points;
      draw();
    },
  };
}
