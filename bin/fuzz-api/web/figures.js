// A campaign's figures that take more than their JSON key to show truly.

import { h } from "./dom.js";
import { count } from "./format.js";

/** @type {Record<EdgesCaveat, string>} */
export const EDGES_CAVEATS = {
  uncounted: "fork mode gave no true count",
  may_be_inflated: "stored from fork mode, and may be too high",
};

/**
 * The engine's count of edges, with "?" after one that may be inflated.
 * @param {Campaign} campaign
 */
export function edges({ coverage_edges, edges_caveat }) {
  if (edges_caveat === null) return count(coverage_edges);
  return h("span", { title: EDGES_CAVEATS[edges_caveat] }, `${count(coverage_edges)}${edges_caveat === "may_be_inflated" ? "?" : ""}`);
}

/**
 * The launcher measures all the processes now and then, and a single engine knows its own peak. Either may be the higher.
 * @param {Figures} figures
 * @returns {Count}
 */
export function peakMemory({ peak_memory_bytes, peak_rss_bytes }) {
  return peak_memory_bytes === null ? peak_rss_bytes : Math.max(peak_memory_bytes, peak_rss_bytes ?? 0);
}
