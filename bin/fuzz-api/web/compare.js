// Two campaigns side by side.

import { api } from "./api.js";
import { charts } from "./charts.js";
import { h, patch } from "./dom.js";
import { edges, peakMemory } from "./figures.js";
import { UNKNOWN, count, date, duration, rate, short, size } from "./format.js";
import { poll } from "./live.js";
import { campaignLink, code, empty, heading, joined, quiet, section, table, targetLink } from "./widgets.js";

/** @typedef {[keyof Figures, string, (value: Count) => string]} Figure */

/** @type {Figure[]} */
const FIGURES = [
  ["coverage_edges", "Edges", count],
  ["features", "Features", count],
  ["measured_edges", "Edges measured", count],
  ["measured_functions", "Functions reached", count],
  ["crash_count", "Findings", count],
  ["executions", "Executions", short],
  ["mean_exec_per_second", "Mean speed", rate],
  ["corpus_inputs", "Corpus inputs", count],
  ["corpus_bytes", "Corpus size", size],
  ["peak_memory_bytes", "Peak memory", size],
  ["run_seconds", "Run time", duration],
  ["cpu_seconds", "CPU time", duration],
];

/** @param {Campaign} campaign @param {keyof Figures} key */
const valueOf = (campaign, key) => (key === "peak_memory_bytes" ? peakMemory(campaign) : campaign[key]);

/** @param {Count} difference @param {Count} base @param {Figure[2]} format */
function change(difference, base, format) {
  if (difference === null) return UNKNOWN;
  if (difference === 0) return quiet("same");
  const sign = difference > 0 ? "+" : "−", amount = Math.abs(difference);
  return [sign + format(amount), base ? h("small", { class: "percent" }, ` ${sign}${((100 * amount) / base).toFixed(1)}%`) : null];
}

/** @param {string} title @param {SourceFunction[]} all */
function functions(title, all) {
  return section(`${title}: ${count(all.length)}`, null, all.length > 0 &&
    h("ul", { class: "functions", tabindex: 0 }, all.map((one) => h("li", {}, code(one.function), one.file && quiet(` ${one.file}`)))));
}

/** @param {Page} page */
export function comparePage(page) {
  const [first = "", second = ""] = page.parts;
  const [top, bottom] = [h("div"), h("div", { class: "beside even" })];
  const plots = charts(page);

  poll(page, 10, async (signal) => {
    const [{ campaigns: [a, b], differences, objections, functions_gained, functions_lost }, before, after] =
      await Promise.all([api.compare(first, second, signal), api.series(first, signal), api.series(second, signal)]);
    /** @type {(campaign: Campaign) => Column<Figure>} */
    const column = (campaign) => ({
      title: `#${campaign.id}`, heading: campaignLink(campaign.id), style: "number",
      cell: ([key, , format]) => (key === "coverage_edges" ? edges(campaign) : format(valueOf(campaign, key))),
    });
    const [peakA, peakB] = [peakMemory(a), peakMemory(b)];
    const changes = {
      ...differences,
      peak_memory_bytes: peakA === null || peakB === null ? null : peakB - peakA,
      coverage_edges: a.edges_caveat || b.edges_caveat ? null : differences.coverage_edges,
    };

    patch(top,
      heading(`#${a.id} compared with #${b.id}`,
        joined([targetLink(a.target), a.target !== b.target && targetLink(b.target), `${date(a.created_at)} and ${date(b.created_at)}`], " · ")),
      objections.length > 0 && h("div", { class: "callout stuck" },
        h("b", {}, "These two are not comparable:"), h("ul", {}, objections.map((objection) => h("li", {}, objection)))));
    patch(bottom,
      section("Figures", null, table([
        { title: "Figure", cell: ([, name]) => name }, column(a), column(b),
        { title: "Change", style: "number", cell: ([key, , format]) => change(changes[key], valueOf(a, key), format) },
      ], FIGURES, ([key]) => key, "plain")),
      h("div", {}, functions_gained && functions_lost
        ? [functions("Functions gained", functions_gained), functions("Functions lost", functions_lost)]
        : section("Functions", null, empty("Which functions were gained and lost shows once ", code("fuzz-measure"), " has measured both runs."))));
    if (!top.isConnected) page.root.replaceChildren(top, plots.element, bottom);
    plots.draw([{ label: `#${a.id}`, samples: before }, { label: `#${b.id}`, samples: after }]);
  });
}
