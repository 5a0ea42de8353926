// The advice for a target that is stuck, linked to its evidence.

import { baseName, coverageAddress, sourceAddress } from "./coverage-links.js";
import { h } from "./dom.js";
import { plural } from "./format.js";
import { section, targetLink } from "./widgets.js";

/** @typedef {TargetStatus["campaigns"][0]} Advised */

/**
 * @param {string} target
 * @param {Advice} advice
 * @returns {{ href: string, label: string }}
 */
function evidenceOf(target, { kind, file, line, bug }) {
  if (bug) return { href: `#/bugs/${bug}`, label: `See bug ${bug}` };
  if (file && line && (kind === "blocker" || kind === "length-limit")) return { href: sourceAddress(target, file, line), label: "See the line" };
  return { href: coverageAddress(target), label: "See its coverage" };
}

/**
 * The cause, in as few words as fit a row of the overview.
 * @param {Advice} advice
 */
function causeOf({ kind, bug, edges = 0, file, line }) {
  switch (kind) {
    case "known-bug":
      return `bug ${bug} ends most runs`;
    case "nothing-left":
      return "nothing left to reach";
    case "length-limit":
      return "inputs at the length limit";
    case "no-seeds":
      return "no seeds";
    case "blocker":
      return `${plural(edges, "edge")} behind ${file && line ? `${baseName(file)}:${line}` : "a blocker"}`;
    default:
      return "its coverage has stopped growing";
  }
}

/**
 * The policy yield deals with a plateau by itself.
 * @param {Advised} campaign
 * @returns {Concern | null}
 */
export function adviceConcern({ advice, yield_trend }) {
  return advice && yield_trend === null ? { level: "stuck", what: causeOf(advice), remedy: advice.text } : null;
}

/**
 * Adds the cause to the note of a row, or puts it in the place of a note that says the same.
 * @param {Children} note @param {Concern | null} concern @param {Advised | undefined} campaign
 */
export function withCause(note, concern, campaign) {
  if (!campaign?.advice) return note;
  const { target, advice } = campaign, cause = causeOf(advice);
  const link = h("a", { class: "cause", href: evidenceOf(target, advice).href, title: advice.text }, cause);
  return concern?.what === cause ? link : [note, link].flat();
}

/** @param {string} target @param {Advice} advice @param {Child} name */
export function adviceCallout(target, advice, name = "Advice") {
  const { href, label } = evidenceOf(target, advice);
  return h("p", { class: "callout stuck", "data-key": `advice ${target}` }, h("b", {}, name, ": "), advice.text.replace(/\.?$/, ". "),
    href !== location.hash.split("?")[0] && h("a", { href, "aria-label": `${label}: ${target}` }, label));
}

/** @param {TargetStatus[]} targets */
export function adviceSection(targets) {
  const lines = targets.flatMap(({ name, configured, campaigns }) => {
    const advice = campaigns.find((campaign) => campaign.advice)?.advice;
    return configured && advice ? [adviceCallout(name, advice, targetLink(name))] : [];
  });
  return lines.length > 0 && section("Advice", null, lines);
}
