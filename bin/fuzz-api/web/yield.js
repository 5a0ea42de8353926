// What the policy yield makes of a target, and what its variants and levers have found.

import { h } from "./dom.js";
import { count, duration, hourly, percent } from "./format.js";
import { quiet, section, table } from "./widgets.js";

/**
 * Why it has its share, with a link to the bug that it is dying on.
 * @param {Campaign} campaign
 */
function yieldReason({ yield_reason, dying_on_bug }) {
  return dying_on_bug === null ? yield_reason : h("a", { href: `#/bugs/${dying_on_bug}` }, yield_reason);
}

/**
 * @param {Campaign} campaign
 * @returns {([string, Children, Children?] | false)[]}
 */
export function yieldTiles(campaign) {
  return [
    campaign.cpu_share !== null && ["Share", percent(campaign.cpu_share), "of the budget's cores"],
    campaign.yield_trend !== null && ["Yield", hourly(campaign.yield), yieldReason(campaign)],
  ];
}

/** @param {Campaign} campaign */
export function credits({ variants, levers }) {
  const rows = [...variants.map((credit) => ({ ...credit, kind: "variant" })), ...levers.map((credit) => ({ ...credit, kind: "lever" }))];
  return rows.length > 0 && section("Variants and levers", quiet("In all of the target's campaigns"), table([
    { title: "Name", style: "name", cell: ({ name }) => name },
    { title: "Kind", cell: ({ kind }) => kind },
    { title: "Attempts", style: "number", cell: ({ attempts }) => count(attempts) },
    { title: "CPU time", style: "number", cell: ({ cpu_seconds }) => duration(cpu_seconds) },
    { title: "New edges", style: "number", cell: ({ new_edges }) => count(new_edges) },
    { title: "New bugs", style: "number", cell: ({ new_bugs }) => count(new_bugs) },
  ], rows, ({ kind, name }) => `${kind} ${name}`));
}
