// The ways into a target's coverage: its addresses, and the advice that leads to its evidence.

import { withQuery } from "./api.js";
import { isLive } from "./concerns.js";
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
 * @param {string} target
 * @param {Advice} advice
 * @returns {{ href: string, label: string }}
 */
function evidenceOf(target, { file, line, bug }) {
  if (bug) return { href: `#/bugs/${bug}`, label: `See bug ${bug}` };
  if (file && line) return { href: sourceAddress(target, file, line), label: "See the line" };
  return { href: coverageAddress(target), label: "See its coverage" };
}

/**
 * One that has ended spends nothing, and the policy yield deals with a plateau by itself.
 * @param {TargetStatus["campaigns"][0]} campaign
 * @returns {Concern | null}
 */
export function adviceConcern(campaign) {
  if (!campaign.advice || !isLive(campaign) || campaign.yield_trend !== null) return null;
  return { level: "stuck", what: campaign.advice.bug ? "dying on a known bug" : "its coverage has stopped growing", remedy: "" };
}

/**
 * For a row of a table.
 * @param {string} target @param {Advice} advice
 */
export const adviceLink = (target, advice) => h("a", { class: "advice", href: evidenceOf(target, advice).href }, advice.text);

/** @param {string} target @param {Advice} advice */
export function adviceCallout(target, advice) {
  const { href, label } = evidenceOf(target, advice);
  return h("p", { class: "callout stuck", "data-key": "advice" }, h("b", {}, "Advice: "), advice.text.replace(/\.?$/, ". "),
    href !== location.hash.split("?")[0] && h("a", { href }, label));
}

/**
 * For the target's own page.
 * @param {string} target @param {TargetCoverage} coverage
 */
export const coverageBrief = (target, { advice, report }) => h("div", { "data-key": "coverage" },
  advice && adviceCallout(target, advice),
  h("p", {}, report ? ["Its corpus reaches ", edgesLink(target, report), ", ", ageOf(report), "."]
    : ["There is no report of ", h("a", { href: coverageAddress(target) }, "its coverage"), " yet."]));
