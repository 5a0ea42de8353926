// The ways into a target's coverage: its addresses, and links to them.

import { withQuery } from "./api.js";
import { h } from "./dom.js";
import { UNKNOWN, count } from "./format.js";
import { ago, campaignLink } from "./widgets.js";

/** @param {string} target */
export const coverageAddress = (target) => `#/targets/${target}/coverage`;

/**
 * It names the file by its path, since the file's id changes with the build.
 * @param {string} target @param {string} file @param {Count} line
 */
export const sourceAddress = (target, file, line = null) => withQuery(`#/targets/${target}/source`, { file, line: line || null });

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {Count} part @param {Count} whole */
export const partOf = (part, whole) => (whole === null ? UNKNOWN : `${count(part)} of ${count(whole)}`);

/** @param {CoverageSummary} report */
export const ageOf = ({ time, campaign_id }) =>
  h("span", {}, "measured ", ago(time), campaign_id !== null && [" in campaign ", campaignLink(campaign_id)]);

/** @param {string} target @param {Reach} reach */
export const edgesLink = (target, { measured_edges, total_edges }) =>
  h("a", { href: coverageAddress(target) }, `${partOf(measured_edges, total_edges)} edges`);

/** @param {string} target @param {string} file @param {Count} line */
export const lineLink = (target, file, line) =>
  h("a", { href: sourceAddress(target, file, line), title: file }, baseName(file), line ? `:${line}` : "");

/**
 * For the target's own page.
 * @param {string} target @param {CoverageSummary | null} report
 */
export const coverageBrief = (target, report) => h("p", { "data-key": "coverage" },
  report ? ["Its corpus reaches ", edgesLink(target, report), ", ", ageOf(report), "."]
    : ["There is no report of ", h("a", { href: coverageAddress(target) }, "its coverage"), " yet."]);
