// Lines of source as a table, each marked by what the corpus reached of it.

import { h } from "./dom.js";
import { count } from "./format.js";

/** A generated file may be a single line of megabytes, which would stall the browser. */
const LINE_LENGTH_MAX = 2000;

export const MARKS = { reached: "✓", partly: "±", unreached: "✗" };

/**
 * Counts lines as clang does, for which a lone carriage return ends one too.
 * @param {string} text
 */
export function splitLines(text) {
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** @param {LineEdges} edges @param {boolean} ran @returns {keyof MARKS} */
const verdictOf = ([, reached, total], ran) => (reached === total ? "reached" : reached > 0 || ran ? "partly" : "unreached");

/** @param {LineEdges} edges @param {boolean} ran */
const mark = (edges, ran) => h("span", { role: "img", "aria-label": `${edges[1]} of ${edges[2]} edges reached` },
  MARKS[verdictOf(edges, ran)], h("small", {}, ` ${edges[1]}/${edges[2]}`));

/** @param {string} text */
const shortened = (text) => (text.length <= LINE_LENGTH_MAX ? text
  : [text.slice(0, LINE_LENGTH_MAX), h("small", {}, ` … and ${count(text.length - LINE_LENGTH_MAX)} more characters`)]);

/**
 * @typedef {object} SourceLine
 * @property {number} number
 * @property {string} text
 * @property {LineEdges} [edges]
 * @property {boolean} ran it is known to have, even if only its unreached branches have edges
 * @property {Child[]} remarks shown below it
 */

/** @param {SourceLine[]} lines @param {Count} chosen */
export function sourceTable(lines, chosen) {
  const rows = lines.map(({ number, text, edges, ran, remarks }) =>
    h("tr", { class: edges && verdictOf(edges, ran), "data-line": number, "aria-current": number === chosen && "location", tabindex: number === chosen && -1 },
      h("th", { scope: "row" }, number), h("td", { class: "mark" }, edges && mark(edges, ran)), h("td", {}, h("code", {}, shortened(text)), remarks)));
  return h("table", { class: "source", "aria-label": "Lines, with their edges" }, h("tbody", {}, rows));
}
