// What a target's corpus reaches, and what keeps it from the rest.

import { adviceCallout } from "./advice.js";
import { coverageOf } from "./coverage-api.js";
import { apartColumns, blockerColumns, fileColumns, functionColumns } from "./coverage-columns.js";
import { coverageHistory } from "./coverage-history.js";
import { ageOf, partOf } from "./coverage-links.js";
import { coverageList } from "./coverage-list.js";
import { h, patch } from "./dom.js";
import { count, plural, share } from "./format.js";
import { poll } from "./live.js";
import { button, callout, code, empty, heading, joined, section, targetLink, terms } from "./widgets.js";

/** @param {string} target */
export const howToMeasure = (target) => ["To measure it now, run ", code(`fuzzctl coverage ${target}`), " on the host."];

/** @param {CoverageSummary} report */
function tiles(report) {
  /** @type {(name: string, part: Count, whole: Count) => [string, Children, Children] | false} */
  const tile = (name, part, whole) => Boolean(whole) && [name, partOf(part, whole), `${share(part, whole)} reached`];
  return terms("tiles", [
    tile("Edges", report.measured_edges, report.total_edges),
    tile("Functions", report.measured_functions, report.total_functions),
    tile("Lines with an edge", report.measured_lines, report.total_lines),
    report.measured_inputs !== null &&
      ["Inputs", count(report.measured_inputs), report.failed_inputs ? `${count(report.failed_inputs)} failed` : null],
  ]);
}

/** @param {CoverageSummary} report */
function whyUnreached({ blocked_edges, uncalled_edges, indirect_edges, startup_edges, other_edges }) {
  /** @type {[string, Count, string][]} */
  const reasons = [
    ["Behind blockers", blocked_edges, "a seed may get there"],
    ["Never called", uncalled_edges, "needs a new harness"],
    ["Behind pointers", indirect_edges, "no direct call leads there"],
    ["At start-up", startup_edges, "runs before any input"],
    ["Other", other_edges, "such as exception handlers, and other targets of the same binary"],
  ];
  return reasons.some(([, edges]) => edges) &&
    section("Unreached edges", null, terms("tiles", reasons.map(([name, edges, remark]) => Boolean(edges) && [name, count(edges), remark])));
}

/**
 * The page is long, above all on a phone.
 * @param {HTMLElement[]} sections
 */
function shortcuts(sections) {
  const shown = sections.filter(({ hidden }) => !hidden);
  return shown.length > 1 && h("nav", { class: "actions", "aria-label": "Sections" }, shown.map((element) =>
    button(element.getAttribute("aria-label") ?? "", () => {
      element.tabIndex = -1;
      element.focus({ preventScroll: true });
      element.scrollIntoView();
    })));
}

/**
 * @param {Page} page
 * @param {string} target
 */
function listsOf(page, target) {
  const host = coverageOf(target);
  /** @type {(name: string, title: string, reason: string) => ReturnType<typeof coverageList>} */
  const apart = (name, title, reason) =>
    coverageList(page, { name, title, size: 5, columns: apartColumns(target), load: (query, signal) => host.apart({ ...query, reason }, signal) });
  return {
    blockers: coverageList(page, { name: "blockers", title: "Blockers", size: 10, columns: blockerColumns(target), load: host.blockers }),
    uncalled: apart("uncalled", "Work for a new harness", "uncalled"),
    indirect: apart("indirect", "What indirect calls hide", "indirect"),
    files: coverageList(page, { name: "files", title: "Files", size: 10, sort: "unreached", columns: fileColumns(target), load: host.files }),
    functions: coverageList(page,
      { name: "functions", title: "Functions", size: 25, sort: "unreached", columns: functionColumns(target), load: host.functions }),
  };
}

/** @param {ReturnType<typeof listsOf>} lists @param {CoverageSummary} report */
const showLists = (lists, { blockers, blocked_edges, indirect_calls }) => Promise.all([
  lists.blockers.show(
    blocked_edges === null ? "Each of these functions ran, but not all of it. " : "The corpus reaches each of these places, and never gets past it. ",
    blockers !== null && `There ${blockers === 1 ? "is" : "are"} ${count(blockers)}; `, "those with the most behind them come first."),
  lists.uncalled.show("No call from the harness leads to these functions, so no input can reach them. Each counts with all that only it calls."),
  lists.indirect.show("Only a pointer leads to these functions, so the binary does not tell whether an input can reach them. ",
    indirect_calls !== null && `The code that ran has ${plural(indirect_calls, "call")} through a pointer.`),
  lists.files.show(),
  lists.functions.show(),
]);

/** @param {Page} page */
export function coveragePage(page) {
  const [target = ""] = page.parts;
  const host = coverageOf(target), top = h("div");
  const lists = listsOf(page, target), days = coverageHistory(page);
  /** @type {Time | null | undefined} Of the report whose lists are shown. */
  let listed;

  poll(page, 5, async (signal) => {
    const { advice, report } = await host.summary(signal);
    const parts = report ? [lists.blockers, lists.uncalled, lists.indirect, days, lists.files, lists.functions] : [days];
    const sections = parts.map(({ element }) => element), time = report?.time ?? null;
    if (time !== listed) {
      const [points] = await Promise.all([host.history(signal), report && showLists(lists, report)]);
      if (!listed || !report) page.root.replaceChildren(top, ...sections);
      days.show(points);
      listed = time;
    }
    patch(top,
      heading(`Coverage of ${target}`, joined([targetLink(target), report && ageOf(report)], " · ")),
      advice && adviceCallout(target, advice),
      !report ? empty("No report of its coverage has been made yet. A running campaign gets one each time that it is measured. ", howToMeasure(target))
        : [...report.notes.map((note) => callout("stuck", note.charAt(0).toUpperCase() + note.slice(1))), tiles(report), shortcuts(sections), whyUnreached(report)]);
  });
}
