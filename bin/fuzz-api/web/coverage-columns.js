// How the rows of a coverage report are shown.

import { downloadButton } from "./controls.js";
import { coverageOf } from "./coverage-api.js";
import { baseName, lineLink, partOf, sourceAddress } from "./coverage-links.js";
import { h } from "./dom.js";
import { UNKNOWN, count, plural, share } from "./format.js";
import { code, joined, quiet } from "./widgets.js";

/** @template Row @typedef {import("./coverage-list.js").ListKind<Row>["columns"]} Columns */

const NAME_LENGTH_MAX = 50;
const SOURCE_REMARKS = { kept: null, missing: "source missing", changed: "source changed", "too-large": "source too large" };

/** @type {Columns<Reach>} */
const REACH_COLUMNS = [
  { title: "Edges", style: "number", sort: "edges", descending: true, cell: (row) => partOf(row.measured_edges, row.total_edges) },
  { title: "Reached", style: "number", sort: "reached", cell: (row) => share(row.measured_edges, row.total_edges) },
  {
    title: "Unreached", style: "number", sort: "unreached", descending: true,
    cell: ({ measured_edges, total_edges }) => (measured_edges === null || total_edges === null ? UNKNOWN : count(total_edges - measured_edges)),
  },
];

/**
 * The whole name of a C++ template may fill a screen, so it unfolds on request.
 * @param {Pick<Place, "function" | "short_name">} place
 */
function functionName({ function: whole, short_name }) {
  if (!whole) return quiet("no name");
  if (!short_name || whole.length <= NAME_LENGTH_MAX) return code(whole);
  return h("details", {}, h("summary", {}, code(short_name)), code(whole));
}

/**
 * Each copy of an inlined function has blockers of its own.
 * @param {Blocker} blocker
 */
export const blockedFunction = (blocker) => [functionName(blocker), blocker.inlined_in &&
  h("small", {}, " inlined in ", functionName({ function: blocker.inlined_in, short_name: blocker.inlined_in_short_name }))];

/**
 * Without debugging information, only the address is known.
 * @param {string} target @param {Place & Partial<UnreachedCode>} place
 */
function whereIs(target, { file, line, module, address }) {
  if (file) return lineLink(target, file, line);
  return address ? code(`${baseName(module ?? "")}+${address}`) : UNKNOWN;
}

/** @param {string} target @returns {Columns<CoveredFile>} */
export const fileColumns = (target) => [
  {
    title: "File", style: "symbol", sort: "name",
    cell: ({ file, source }) => (!file ? quiet("not known") : [
      h("a", { href: sourceAddress(target, file) }, baseName(file)), " ",
      h("small", {}, joined([file.slice(0, -baseName(file).length), SOURCE_REMARKS[source]], " · "))]),
  },
  { title: "Functions", style: "number unsorted", cell: (row) => partOf(row.measured_functions, row.total_functions) },
  ...REACH_COLUMNS,
];

/** @param {string} target @returns {Columns<CoveredFunction>} */
export const functionColumns = (target) => [
  { title: "Function", style: "symbol", sort: "name", cell: (row) => [functionName(row), row.inlined && h("small", {}, " inlined")] },
  { title: "Place", style: "place unsorted", cell: (row) => whereIs(target, row) },
  ...REACH_COLUMNS,
];

/** @param {string} target @returns {Columns<UnreachedCode>} */
export const apartColumns = (target) => [
  { title: "Function", style: "symbol", cell: functionName },
  { title: "Place", style: "place", cell: (row) => whereIs(target, row) },
  { title: "Edges", style: "number", cell: ({ edges }) => count(edges) },
];

/** @param {string} target @param {Blocker} blocker */
export function neverReached(target, { file, line, next_file, next_line }) {
  if (!next_file) return null;
  return next_file === file && next_line === line ? "one of its branches" : lineLink(target, next_file, next_line);
}

/**
 * What makes the number of edges behind it uncertain.
 * @param {Blocker} blocker
 */
export const blockerRemarks = ({ shared_edges, indirect_calls }) => [
  shared_edges ? `other blockers lead to ${count(shared_edges)} of them too` : null,
  indirect_calls ? `${plural(indirect_calls, "indirect call")} there may hide more` : null,
];

/** @param {string} target @param {Blocker} blocker */
export function inputButton(target, { input_sha256 }) {
  if (!input_sha256) return null;
  const name = `input-${input_sha256.slice(0, 8)}`;
  return downloadButton(name, coverageOf(target).inputPath(input_sha256), name, { class: "input", "aria-label": `Download ${name}` });
}

/** @param {string} target @returns {Columns<Blocker>} */
export const blockerColumns = (target) => [
  { title: "Function", style: "symbol", cell: blockedFunction },
  { title: "Stops at", style: "place", cell: (row) => whereIs(target, row) },
  { title: "Never reaches", style: "place", cell: (row) => neverReached(target, row) },
  { title: "Edges behind", style: "number", cell: ({ edges }) => count(edges) },
  { title: "Note", style: "note", cell: (row) => blockerRemarks(row).some(Boolean) && quiet(joined(blockerRemarks(row), "; ")) },
  { title: "Input that gets there", style: "number", cell: (row) => inputButton(target, row) },
];
